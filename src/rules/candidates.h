/* The shapes that cuchk_tuned tries. */
#ifndef CUCHK_RULES_CANDIDATES_H
#define CUCHK_RULES_CANDIDATES_H

#include "rules/chooser.h"

/* The choices worth timing, the rule's own first. Each gives a different launch, legal if the first is. */
enum { CUCHK__MOST_CANDIDATES = 20 };
size_t cuchk__list_candidates(const cuchk__target *target, const cuchk_shape *shape,
                              cuchk__choice candidates[CUCHK__MOST_CANDIDATES]);

#endif
