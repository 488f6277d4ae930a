/* The event timer. */
#include <math.h>

#include "api/call.h"
#include "api/failure.h"
#include "api/wait.h"
#include "runtime/journal.h"
#include "runtime/streams.h"

static void destroy_timer(cuchk_timer *timer) {
    if (timer->start) cuchk__quietly(cudaEventDestroy(timer->start));
    if (timer->stop) cuchk__quietly(cudaEventDestroy(timer->stop));
    timer->start = timer->stop = NULL;
}

static cudaError_t start_timer(cuchk_timer *timer) {
    cudaEvent_t event;
    cudaError_t status = cudaEventCreate(&event);
    if (status != cudaSuccess) return status;
    timer->start = event;
    status = cudaEventCreate(&event);
    if (status != cudaSuccess) return status;
    timer->stop = event;
    return cudaEventRecord(timer->start, timer->stream);
}

cudaError_t cuchk_timer_start(cuchk_timer *timer, cudaStream_t stream, cuchk_site site) {
    cuchk__origin origin = {site, NULL};
    if (!timer) return cuchk__report_null(&origin, "timer");
    *timer = (cuchk_timer){NULL, NULL, cuchk__stream_of(&origin, stream)};
    cudaError_t status = cuchk__enter(&origin);
    if (status == cudaSuccess && (status = start_timer(timer)) != cudaSuccess) {
        destroy_timer(timer);
        status = cuchk__fail(&origin, status, "the timer did not start");
    }
    return cuchk__leave(&origin, status);
}

static cudaError_t stop_timer(cuchk_timer *timer, float *milliseconds, const cuchk__origin *origin) {
    if (!timer->start) {
        cuchk__finding finding;
        cuchk__find(&finding, CUCHK__NULL_POINTER, cudaErrorInvalidResourceHandle,
                    "the timer is not running");
        cuchk__help(&finding, "call CUCHK_TIMER_START before each CUCHK_TIMER_STOP");
        return cuchk__emit(&finding, origin);
    }
    uint64_t journal_end = cuchk__journal_end();
    float elapsed;
    cudaError_t status = cudaEventRecord(timer->stop, timer->stream);
    if (status == cudaSuccess) status = cudaEventSynchronize(timer->stop);
    if (status == cudaSuccess) status = cudaEventElapsedTime(&elapsed, timer->start, timer->stop);
    destroy_timer(timer);
    if (status != cudaSuccess) return cuchk__fail(origin, status, NULL);
    *milliseconds = elapsed;
    return cuchk__after_wait(origin, timer->stream, journal_end);
}

cudaError_t cuchk_timer_stop(cuchk_timer *timer, float *milliseconds, cuchk_site site) {
    cuchk__origin origin = {site, NULL};
    if (!timer || !milliseconds) return cuchk__report_null(&origin, timer ? "place for the time" : "timer");
    *milliseconds = NAN;
    cudaError_t status = cuchk__enter(&origin);
    if (status == cudaSuccess)
        status = stop_timer(timer, milliseconds, &origin);
    else
        destroy_timer(timer);
    return cuchk__leave(&origin, status);
}
