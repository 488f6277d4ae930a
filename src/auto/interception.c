#include "auto/interception.h"

#include "api/failure.h"

/* cuchk-auto has to clear the runtime's last error: that is how it tells a new failure from one that it has
 * reported, and its own queries may overwrite it. So it keeps the error, and these two hand it back. */
CUCHK__WRAPS(cudaError_t, cudaGetLastError, (void)) {
    cuchk__thread *thread = &cuchk__this_thread;
    cudaError_t status = __real_cudaGetLastError(), owed = thread->owed;
    if (thread->inside) return status;
    thread->owed = cudaSuccess;
    /* A program that looks at its errors answers for a failed allocation's NULL from here on. */
    if (owed != cudaSuccess) CUCHK__STORE(&cuchk__an_allocation_failed, 0);
    if (status != cudaSuccess && status != owed) thread->wrapper_said = cudaSuccess;
    return status != cudaSuccess ? status : owed;
}

CUCHK__WRAPS(cudaError_t, cudaPeekAtLastError, (void)) {
    cudaError_t status = __real_cudaPeekAtLastError();
    return status != cudaSuccess || cuchk__this_thread.inside ? status : cuchk__this_thread.owed;
}

cudaError_t cuchk__owe(cudaError_t status) {
    if (status == cudaSuccess || status == cudaErrorNotReady) return status;
    __real_cudaGetLastError();
    cuchk__this_thread.owed = cuchk__this_thread.wrapper_said = status;
    return status;
}

const cuchk__origin *cuchk__traced(cuchk__wrapped *call) {
    if (!call->chevrons) call->origin.trace = cuchk__trace_stack(call->caller);
    return &call->origin;
}

CUCHK__COLD static bool matches_runtime(cuchk__wrapped *call) {
    static cuchk__shared is_mismatched;
    if (CUCHK__LOAD(&is_mismatched)) return false;
    if (cuchk__check_runtime_version(cuchk__traced(call)) == cudaSuccess) return true;
    CUCHK__STORE(&is_mismatched, 1);
    return false;
}

bool cuchk__begin_wrapped(cuchk__wrapped *call, const char *name, bool is_per_thread) {
    static const cuchk_build builds[] = {{NULL, 0, NULL}, {NULL, 1, NULL}};
    cuchk__thread *thread = &cuchk__this_thread;
    call->chevrons = cuchk__take_chevrons();
    /* The runtime's name for a <<<>>> would mean nothing to the user. */
    call->origin = (cuchk__origin){{NULL, 0, call->chevrons ? NULL : name, &builds[is_per_thread]},
                                   call->chevrons ? call->chevrons : cuchk__trace_caller(call->caller)};
    call->status = cudaSuccess;
    thread->inside++;
    if (!thread->has_checked_version && !matches_runtime(call)) {
        thread->inside--;
        return false;
    }
    cudaError_t stale = __real_cudaGetLastError();
    if (stale == cudaSuccess) return true;
    thread->owed = thread->wrapper_said = stale;
    if (cuchk__is_worth_reporting_late(stale)) cuchk__report_earlier(cuchk__traced(call), stale, false);
    return true;
}

cudaError_t cuchk__end_wrapped(cuchk__wrapped *call) {
    return cuchk__owe(cuchk__leave(&call->origin, call->status));
}
