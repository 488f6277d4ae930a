/* The frame around each wrapped call, which keeps the program's own view of errors as it was. */
#ifndef CUCHK_AUTO_INTERCEPTION_H
#define CUCHK_AUTO_INTERCEPTION_H

#include "api/call.h"
#include "auto/trace.h"

/* Weak, so that one library links with every minor version of CUDA: what the runtime lacks is never called.
 */
#define CUCHK__WRAPS(type, name, parameters)                                                                 \
    __attribute__((weak)) type __real_##name parameters;                                                     \
    type __wrap_##name parameters;                                                                           \
    type __wrap_##name parameters

typedef struct cuchk__wrapped {
    cuchk__origin origin;
    cuchk__caller caller;
    cuchk__trace *chevrons;
    cudaError_t status; /* what the program gets */
} cuchk__wrapped;

/* The <<<>>> whose launch is this thread's next call, or NULL. Asking consumes it. */
cuchk__trace *cuchk__take_chevrons(void);

/* Reports what an unwrapped call left behind. False if the call is only to be passed on; otherwise
 * cuchk__end_wrapped must follow. */
bool cuchk__begin_wrapped(cuchk__wrapped *call, const char *name, bool is_per_thread);
cudaError_t cuchk__end_wrapped(cuchk__wrapped *call);

/* The origin with enough of the stack to reach the user's line, for a report or a record. */
const cuchk__origin *cuchk__traced(cuchk__wrapped *call);

/* Keeps a failure for the program's next cudaGetLastError, and returns it. */
cudaError_t cuchk__owe(cudaError_t status);

#endif
