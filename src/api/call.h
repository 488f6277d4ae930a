/* The frame around each checked call. The other headers here are the checks that the macros and
 * cuchk-auto share: a `before` and an `after` around the caller's own CUDA call. */
#ifndef CUCHK_API_CALL_H
#define CUCHK_API_CALL_H

#include "report/emit.h"
#include "report/settings.h"
#include "report/thread.h"

/* Reports an error that an unchecked call left behind. Unless it returns cudaSuccess, the call should do
 * nothing. cuchk__leave must follow in either case. */
cudaError_t cuchk__enter(const cuchk__origin *origin);

/* Clears the runtime's last error if the call failed, and returns `status`. */
cudaError_t cuchk__leave(const cuchk__origin *origin, cudaError_t status);

/* The parts of cuchk__enter, for callers that keep the last error their own way. */
cudaError_t cuchk__check_runtime_version(const cuchk__origin *origin);
bool cuchk__is_worth_reporting_late(cudaError_t status);

#endif
