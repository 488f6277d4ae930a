#include "api/call.h"

#include "api/exit.h"
#include "api/failure.h"
#include "runtime/driver.h"

const char CUCHK_DETAIL_LINK_GUARD[] = "";

CUCHK__COLD cudaError_t cuchk__check_runtime_version(const cuchk__origin *origin) {
    cuchk__finding finding;
    int version = 0;
    cuchk__flags();
    cudaRuntimeGetVersion(&version);
    if (cuchk__check_versions(CUDART_VERSION, version, &finding)) return cuchk__emit(&finding, origin);
    cuchk__this_thread.has_checked_version = true;
    return cudaSuccess;
}

/* A failure to start comes back from the next call, which is the better place to report it. */
bool cuchk__is_worth_reporting_late(cudaError_t status) {
    return status != cudaSuccess && !cuchk__is_harmless(status) && !cuchk__is_startup_failure(status);
}

cudaError_t cuchk__enter(const cuchk__origin *origin) {
    cuchk__thread *thread = &cuchk__this_thread;
    thread->inside++;
    int device;
    if (CUCHK__LOAD(&cuchk__is_closing) && cudaGetDevice(&device) == cudaErrorCudartUnloading)
        return cudaErrorCudartUnloading;
    cudaError_t status = thread->has_checked_version ? cudaSuccess : cuchk__check_runtime_version(origin);
    if (status != cudaSuccess) return status;

    cudaError_t stale = cudaGetLastError(), owed = thread->owed;
    if (stale == cudaSuccess && owed == cudaSuccess) return cudaSuccess;
    thread->owed = cudaSuccess;
    if (cuchk__is_worth_reporting_late(stale)) return cuchk__report_earlier(origin, stale, false);
    return cuchk__is_worth_reporting_late(owed) ? cuchk__report_earlier(origin, owed, true) : cudaSuccess;
}

cudaError_t cuchk__leave(const cuchk__origin *origin, cudaError_t status) {
    cuchk__thread *thread = &cuchk__this_thread;
    cuchk__quietly(status);
    if (!thread->watches_exit && status == cudaSuccess) thread->watches_exit = cuchk__watch_exit();
    thread->last_call = *origin;
    thread->inside--;
    return status;
}
