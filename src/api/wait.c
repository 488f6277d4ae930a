#include "api/wait.h"

#include "api/call.h"
#include "api/failure.h"
#include "api/fault.h"
#include "guard/arrivals.h"
#include "guard/inspect.h"
#include "runtime/streams.h"

cudaError_t cuchk__after_wait(const cuchk__origin *origin, cudaStream_t stream, uint64_t journal_end) {
    static CUCHK__THREAD_LOCAL struct latest_wait {
        cudaStream_t stream;
        uint64_t journal_end;
    } latest;
    cuchk__this_thread.raw_calls += !cuchk__is_wrapped(origin);
    /* A run of copies has nothing new to settle.  */
    bool is_repeat = stream && latest.stream == stream && latest.journal_end == journal_end;
    if (is_repeat && !(cuchk__flags() & CUCHK__GUARD)) return cudaSuccess;
    cuchk__context *context = cuchk__peek_context();
    if (!context) return cudaSuccess;
    latest = (struct latest_wait){stream, journal_end};
    if (journal_end) cuchk__journal_waited(context, stream, journal_end, origin);
    if (!(cuchk__flags() & CUCHK__GUARD)) return cudaSuccess;
    cudaError_t status = cuchk__inspect_finished_launches(context, origin);
    return status != cudaSuccess ? status : cuchk__report_arrivals();
}

cudaError_t cuchk__wait(const cuchk__origin *origin, cudaStream_t stream) {
    uint64_t journal_end = cuchk__journal_end();
    cudaError_t status = stream ? cudaStreamSynchronize(stream) : cudaDeviceSynchronize();
    return status == cudaSuccess ? cuchk__after_wait(origin, stream, journal_end)
                                 : cuchk__fail(origin, status, NULL);
}

static cudaError_t poll_until_idle(const cuchk__context *context, int most_seconds) {
    cudaEvent_t event;
    cudaError_t status = cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    if (status != cudaSuccess) return status;
    /* Before CUDA 12.5 the legacy stream is the nearest thing: it follows all but non-blocking streams. */
    status = cuchk__cu.CtxRecordEvent ? (cudaError_t)cuchk__cu.CtxRecordEvent(context->handle, event)
                                      : cudaEventRecord(event, cudaStreamLegacy);
    if (status == cudaSuccess)
        for (int waited = 0;
             (status = cudaEventQuery(event)) == cudaErrorNotReady && waited < 1000 * most_seconds; waited++)
            cuchk__sleep_a_millisecond();
    cudaEventDestroy(event);
    return status;
}

void cuchk__drain(cuchk__context *context, int most_seconds, const cuchk__origin *origin) {
    if (!cuchk__context_is_alive(context) || CUCHK__LOAD(&context->fault_was_said) ||
        CUCHK__LOAD(&context->fault_was_caught))
        return;
    CUcontext before = cuchk__switch_context(context);
    uint64_t journal_end = cuchk__journal_end();
    enum cudaStreamCaptureMode mode = cuchk__relax();
    cudaError_t status = cuchk__quietly(poll_until_idle(context, most_seconds));
    cuchk__unrelax(mode);
    if (cuchk__fault_text(status)) cuchk__report_fault(origin, status);
    if (status == cudaSuccess) cuchk__after_wait(origin, NULL, journal_end);
    if (status == cudaSuccess && (cuchk__flags() & CUCHK__GUARD)) cuchk__inspect_everything(context, origin);
    cuchk__cu.CtxSetCurrent(before);
}

cudaError_t cuchk_sync(cuchk_site site) {
    cuchk__origin origin = {site, NULL};
    cudaError_t status = cuchk__enter(&origin);
    return cuchk__leave(&origin, status != cudaSuccess ? status : cuchk__wait(&origin, NULL));
}

cudaError_t cuchk_sync_stream(cudaStream_t stream, cuchk_site site) {
    cuchk__origin origin = {site, NULL};
    cudaError_t status = cuchk__enter(&origin);
    return cuchk__leave(
        &origin, status != cudaSuccess ? status : cuchk__wait(&origin, cuchk__stream_of(&origin, stream)));
}
