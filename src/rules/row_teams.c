#include "rules/row_teams.h"

#include "base/arithmetic.h"

enum { LARGEST_TEAM_IN_WARP = 32, BLOCK_OF_SMALL_TEAMS = 64 };

static size_t row_element_bytes(const cuchk__target *target) {
    return cuchk__max(sizeof(float), target->kernel.widest_element);
}

/* Counts one matrix to read and one to write. */
static bool rows_fit_cache(const cuchk__target *target, size_t rows, size_t length) {
    return cuchk__times(cuchk__times(rows, length), 2 * row_element_bytes(target)) <=
           target->device->l2_cache;
}

size_t cuchk__choose_team(const cuchk__target *target, size_t rows, size_t length, size_t most) {
    size_t held = cuchk__max(1, CUCHK_DETAIL_HELD_BYTES / row_element_bytes(target)), team = 1;
    size_t resident = (size_t)target->device->sm_count * (size_t)target->device->max_threads_per_sm;
    /* Memory serves a row fastest when a whole warp reads it; the cache does not care. */
    size_t first_full_team = rows_fit_cache(target, rows, length) ? 4 : LARGEST_TEAM_IN_WARP;
    for (; 2 * team <= most; team *= 2) {
        size_t each = cuchk_ceil_div(length, team);
        /* Few rows need more threads to fill the GPU, and fewer than four threads read too little at once. */
        bool is_too_small = each > 8 && (team < 4 || cuchk__times(rows, team) <= resident / 4);
        if (!is_too_small && each <= (team < first_full_team ? held / 2 : held)) break;
    }
    return team;
}

size_t cuchk__block_for_teams(size_t team, size_t most) {
    return team > LARGEST_TEAM_IN_WARP ? team : cuchk__min(most, BLOCK_OF_SMALL_TEAMS);
}

size_t cuchk__most_blocks_for_rows(const cuchk__target *target, size_t rows, size_t length, size_t wave) {
    if (rows_fit_cache(target, rows, length)) return wave;
    /* With one block on each multiprocessor, nothing hides the start of the next. */
    return wave == (size_t)target->device->sm_count ? 4 * wave : SIZE_MAX;
}

size_t cuchk__teams_in(const size_t block[3]) {
    bool is_in_warp = block[0] <= LARGEST_TEAM_IN_WARP && (block[0] & (block[0] - 1)) == 0;
    return is_in_warp ? cuchk__max(1, cuchk__times(block[1], block[2])) : 1;
}
