#ifndef UNIT_THROWING_H
#define UNIT_THROWING_H

#include <cuchk.h>

CUCHK_DETAIL_BEGIN_C
/* Runs `work` with a handler that throws, and returns how often that was caught. */
int throw_through(void (*work)(void), int times);
CUCHK_DETAIL_END_C

#endif
