/* The teams of cuchk_rows: how many threads share a row. docs/launch-shapes.md gives the reasons. */
#ifndef CUCHK_RULES_ROW_TEAMS_H
#define CUCHK_RULES_ROW_TEAMS_H

#include "rules/launch.h"

/* A power of two, at most `most`. */
size_t cuchk__choose_team(const cuchk__target *target, size_t rows, size_t length, size_t most);

/* The threads of a block that holds such teams. */
size_t cuchk__block_for_teams(size_t team, size_t most);

/* The grid's limit, if the GPU holds `wave` blocks at once. */
size_t cuchk__most_blocks_for_rows(const cuchk__target *target, size_t rows, size_t length, size_t wave);

/* The teams in a block, as the device code counts them. */
size_t cuchk__teams_in(const size_t block[3]);

#endif
