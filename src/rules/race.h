/* cuchk_tuned's decisions: which candidate to time next, and which is winning. */
#ifndef CUCHK_RULES_RACE_H
#define CUCHK_RULES_RACE_H

#include "rules/chooser.h"

enum { CUCHK__RACE_LENGTH = 48 };

typedef struct cuchk__race {
    size_t count;
    cuchk__choice choices[CUCHK__MOST_CANDIDATES]; /* the first is the rule's own */
    unsigned started[CUCHK__MOST_CANDIDATES], timed[CUCHK__MOST_CANDIDATES];
    float times[CUCHK__MOST_CANDIDATES][8]; /* the first results in microseconds, sorted; then zeros */
} cuchk__race;

size_t cuchk__race_next(const cuchk__race *race);
void cuchk__race_record(cuchk__race *race, size_t candidate, double time);
size_t cuchk__race_leader(const cuchk__race *race);

#endif
