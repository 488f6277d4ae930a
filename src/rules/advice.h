/* Launches that are legal, but probably wrong or slow. */
#ifndef CUCHK_RULES_ADVICE_H
#define CUCHK_RULES_ADVICE_H

#include "rules/chooser.h"

/* block-unspecified, if cuchk chose the block of a kernel whose shared arrays may assume one. */
bool cuchk__check_block_specified(const cuchk__target *target, const cuchk_shape *shape,
                                  const cuchk__geometry *geometry, cuchk__finding *finding);

/* slow-launch, for a legal launch whose block, and perhaps grid, the user chose. */
bool cuchk__check_speed(const cuchk__target *target, const cuchk__geometry *geometry, bool grid_is_given,
                        cuchk__finding *finding);

/* shape-chosen. */
void cuchk__explain_choice(const cuchk__target *target, const cuchk_shape *shape,
                           const cuchk__geometry *geometry, cuchk__finding *finding);

#endif
