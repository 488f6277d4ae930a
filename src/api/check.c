/* CUCHK and the end of CUCHK_TRY. */
#include <string.h>

#include "api/call.h"
#include "api/failure.h"
#include "api/wait.h"
#include "rules/library.h"
#include "runtime/journal.h"

CUCHK__COLD static cudaError_t report_library(const cuchk__origin *origin, cuchk_library library,
                                              int status) {
    /* Libraries fail in their own terms once a kernel has faulted, and then the fault is the news. */
    size_t free_bytes, total_bytes;
    cudaError_t sticky =
        cuchk__peek_context() ? cuchk__quietly(cudaMemGetInfo(&free_bytes, &total_bytes)) : cudaSuccess;
    if (cuchk__fault_text(sticky)) return cuchk__fail(origin, sticky, NULL);

    const char *name = NULL;
    cudaError_t startup = cuchk__load_driver();
    if (library == CUCHK_LIBRARY_DRIVER && startup == cudaSuccess)
        cuchk__cu.GetErrorName((CUresult)status, &name);
    cuchk__finding finding;
    cuchk__explain_library(library, status, name, &finding);
    if (library == CUCHK_LIBRARY_DRIVER) cuchk__note_driver_log(status, &finding);
    if (startup != cudaSuccess)
        cuchk__note(&finding, "CUDA itself cannot start here (%s); `cuchk doctor` says why",
                    cudaGetErrorName(startup));
    finding.blames_machine = startup != cudaSuccess && strstr(finding.message, "INITIALIZ");
    return cuchk__emit(&finding, origin);
}

static bool call_mentions(const cuchk__origin *origin, const char *word) {
    return origin->site.call && strstr(origin->site.call, word);
}

CUCHK__COLD static cudaError_t report_runtime(const cuchk__origin *origin, cudaError_t status) {
    cuchk__thread *thread = &cuchk__this_thread;
    /* cuchk-auto clears the last error when it reports, so one that is still set is news. */
    bool was_said = cudaGetLastError() != status && thread->wrapper_said == status;
    thread->owed = thread->wrapper_said = cudaSuccess;
    if (cuchk__is_harmless(status)) return status;
    if (was_said) return cuchk__echo(origin, status);
    if (cuchk__excuse_plain_free(origin, status, origin->site.call)) return cudaSuccess;
    bool is_from_earlier =
        call_mentions(origin, "cudaGetLastError") || call_mentions(origin, "cudaPeekAtLastError");
    return cuchk__fail(origin, status, is_from_earlier ? "an earlier launch or call left this status" : NULL);
}

/* The wait is already over, so this may take in a launch that another thread has just made. That is good
 * enough for a list of suspects, but not for guard, whose markers know better. */
static uint64_t settled_by(const cuchk__origin *origin) {
    return call_mentions(origin, "cudaDeviceSynchronize(") && !(cuchk__flags() & CUCHK__GUARD)
               ? cuchk__journal_end()
               : 0;
}

cudaError_t cuchk_check(cuchk_library library, int status, cuchk_site site) {
    cuchk__origin origin = {site, NULL};
    cuchk__this_thread.raw_calls++;
    if (status != 0 && !cuchk__library_is_pending(library, status)) {
        cuchk__this_thread.inside++;
        return cuchk__leave(&origin, library == CUCHK_LIBRARY_RUNTIME
                                         ? report_runtime(&origin, (cudaError_t)status)
                                         : report_library(&origin, library, status));
    }
    /* A program that uses only NVRTC or the driver should not have the runtime started for it. */
    if (library == CUCHK_LIBRARY_DRIVER || library == CUCHK_LIBRARY_NVRTC)
        return status ? cudaErrorNotReady : cudaSuccess;
    cudaError_t earlier = cuchk__enter(&origin);
    if (earlier == cudaSuccess && status == 0 && call_mentions(&origin, "Synchronize("))
        earlier = cuchk__after_wait(&origin, NULL, settled_by(&origin));
    earlier = cuchk__leave(&origin, earlier);
    return earlier == cudaSuccess && status != 0 ? cudaErrorNotReady : earlier;
}

/* A raw call's failure is still the last error; a checked one was cleared, and has its report. */
static bool is_unreported(cudaError_t status) {
    cuchk__thread *thread = &cuchk__this_thread;
    thread->inside++;
    bool is_raw = cudaPeekAtLastError() == status || thread->owed == status;
    thread->inside--;
    return is_raw && (cuchk__try_failure() == cudaSuccess || !cuchk__is_startup_failure(status));
}

cudaError_t cuchk_detail_try_end(int cuchk_whose, int cuchk_value, cuchk_site cuchk_at) {
    cudaError_t status = (cudaError_t)cuchk_value;
    if (cuchk_value != 0 && (cuchk_whose != CUCHK_LIBRARY_RUNTIME || is_unreported(status)))
        status = cuchk_check((cuchk_library)cuchk_whose, cuchk_value, cuchk_at);
    cudaError_t first = cuchk__try_failure();
    cuchk_detail_try_abandon(cuchk__this_thread.try_depth);
    return first != cudaSuccess ? first : status;
}
