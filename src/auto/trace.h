/* Call stacks, taken cheaply now and turned into the user's line only for a report. */
#ifndef CUCHK_AUTO_TRACE_H
#define CUCHK_AUTO_TRACE_H

#include "report/origin.h"

/* Where a wrapper was called from. Both must be taken in the wrapper itself. */
typedef struct cuchk__caller {
    uintptr_t return_address, frame;
} cuchk__caller;

#define CUCHK__CALLER() ((cuchk__caller){(uintptr_t)__builtin_return_address(0), CUCHK__STACK_POSITION()})

/* Traces live until exit. The first is the caller alone, which may lie in one of NVIDIA's headers. */
cuchk__trace *cuchk__trace_caller(cuchk__caller caller);
cuchk__trace *cuchk__trace_stack(cuchk__caller caller);

#endif
