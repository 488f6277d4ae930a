/* cuchk_tuned's decisions: which candidate to time next, and which is winning. */
#ifndef CUCHK_RULES_RACE_H
#define CUCHK_RULES_RACE_H

#include "rules/chooser.h"

enum { CUCHK__RACE_LENGTH = 48 };

typedef struct cuchk__race {
    size_t count;
    cuchk__choice choices[CUCHK__MOST_CANDIDATES]; /* the first is the rule's own */
    unsigned started[CUCHK__MOST_CANDIDATES];
    double best[CUCHK__MOST_CANDIDATES]; /* the least time in microseconds; 0 before any result */
} cuchk__race;

size_t cuchk__race_next(const cuchk__race *race);
void cuchk__race_record(cuchk__race *race, size_t candidate, double time);
size_t cuchk__race_leader(const cuchk__race *race);

#endif
