/* What follows a wait. */
#ifndef CUCHK_API_WAIT_H
#define CUCHK_API_WAIT_H

#include "runtime/context.h"

/* The launches below `journal_end`, as read before the wait, have finished cleanly on `stream` or, for
 * NULL, on the whole device; 0 says only that some may have. Returns the status of what guard finds. */
cudaError_t cuchk__after_wait(const cuchk__origin *origin, cudaStream_t stream, uint64_t journal_end);

/* Waits for `stream` or, for NULL, the device, and reports. */
cudaError_t cuchk__wait(const cuchk__origin *origin, cudaStream_t stream);

/* Before the context goes: waits a bounded time for its work, and reports what that shows. */
void cuchk__drain(cuchk__context *context, int most_seconds, const cuchk__origin *origin);

#endif
