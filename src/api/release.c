#include "api/release.h"

#include <string.h>

#include "api/call.h"
#include "api/exit.h"
#include "api/failure.h"
#include "guard/heap.h"
#include "guard/inspect.h"
#include "report/settings.h"
#include "runtime/captures.h"
#include "runtime/pointers.h"
#include "runtime/streams.h"

CUCHK__COLD static bool report_bad_free(const cuchk__origin *origin, const cuchk__release *release,
                                        cudaError_t refusal) {
    cuchk__finding finding;
    if (!cuchk__check_free(&release->facts, release->releaser, refusal != cudaSuccess, &finding))
        return false;
    if (refusal != cudaSuccess) finding.status = refusal;
    finding.is_echo = CUCHK__LOAD(&cuchk__an_allocation_failed) && release->facts.place == CUCHK__NOWHERE &&
                      !release->facts.buffer.size;
    cuchk__refuse(&finding, origin, "nothing was freed");
    return true;
}

/* cudaFree waits for the kernels that may be using the buffer, and unmapping does not. */
static cudaError_t wait_in_context_of(const cuchk__record *record) {
    if (!cuchk__context_is_alive(record->context)) return cudaSuccess;
    CUcontext before = cuchk__switch_context(record->context);
    cudaError_t status = cuchk__quietly(cudaDeviceSynchronize());
    cuchk__cu.CtxSetCurrent(before);
    return status;
}

CUCHK__COLD static bool release_under_guard(const cuchk__origin *origin, cuchk__release *release,
                                            cudaError_t *status, cudaError_t *found) {
    const cuchk__record *record = &release->record;
    /* Memory that is freed without a wait can only be held back, until there is too much of it. */
    bool must_wait = release->releaser != CUCHK__FREE_ASYNC ||
                     (!record->is_stream_ordered && cuchk__quarantine_is_full() &&
                      !cuchk__is_capturing(cuchk__stream_of(origin, release->stream)));
    bool may_wait = must_wait && cuchk__open_capture().serial == 0;
    *status = may_wait ? wait_in_context_of(record) : cudaSuccess;
    if (*status != cudaSuccess) {
        *status = cuchk__after_release(origin, release, *status);
        return true;
    }
    cuchk__finding finding;
    cuchk__origin blamed = *origin;
    /* Queued work may not have painted a stream-ordered buffer yet. */
    bool is_damaged =
        (may_wait || !record->is_stream_ordered) && cuchk__inspect_record(record, &blamed, &finding);
    if (!record->is_stream_ordered) {
        cuchk__guard_retire(record, origin, may_wait);
    } else {
        cuchk__lock(CUCHK__LOCK_GUARD); /* another thread may be reading its canary */
        *status = may_wait ? cudaFree(release->pointer)
                           : cudaFreeAsync(release->pointer, cuchk__stream_of(origin, release->stream));
        cuchk__unlock(CUCHK__LOCK_GUARD);
        *status = cuchk__after_release(origin, release, *status);
    }
    if (is_damaged) *found = cuchk__emit_about(&finding, &blamed, origin);
    return true;
}

bool cuchk__before_release(const cuchk__origin *origin, cuchk__release *release, cudaError_t *status,
                           cudaError_t *found) {
    uintptr_t address = (uintptr_t)release->pointer;
    *status = *found = cudaSuccess;
    if (!address) return false;
    if (CUCHK__LOAD(&cuchk__is_closing)) {
        release->took_record = cuchk__take_record(address, &release->record);
        return release->took_record && release->record.protection != CUCHK__UNGUARDED;
    }
    /* The usual case trusts the record. If that was stale, CUDA refuses, and the driver is asked then. */
    release->took_record = !(cuchk__flags() & CUCHK__GUARD) && cuchk__take_record(address, &release->record);
    if (release->took_record && release->record.protection == CUCHK__UNGUARDED) {
        release->facts = (cuchk__pointer){address, release->record.buffer.place, release->record.buffer};
        return false;
    }
    if (release->took_record) cuchk__add_record(&release->record);
    release->facts = cuchk__describe(address, &release->record);
    bool is_guarded = release->record.protection != CUCHK__UNGUARDED,
         is_live_start = release->facts.buffer.start == address && !release->facts.buffer.is_freed;
    /* cuchk-auto lets CUDA judge, wherever CUDA can. Without a driver nothing is known of any pointer. */
    bool is_plainly_fine = is_live_start && release->releaser == CUCHK__FREE_ANY;
    if (!is_plainly_fine && (is_guarded || !cuchk__is_wrapped(origin)) &&
        cuchk__load_driver() == cudaSuccess && !cuchk__is_forked_child() &&
        report_bad_free(origin, release, cudaSuccess)) {
        *status = cudaErrorInvalidValue;
        return true;
    }
    /* Taken before CUDA frees the address, after which another thread may be given it. */
    release->took_record = is_live_start && cuchk__take_record(address, &release->record);
    return is_guarded && release->took_record && release_under_guard(origin, release, status, found);
}

cudaError_t cuchk__after_release(const cuchk__origin *origin, cuchk__release *release, cudaError_t status) {
    if (status == cudaSuccess) {
        /* A graph's addresses come back each time that it runs. */
        if (release->facts.buffer.size && !(release->took_record && release->record.is_in_graph))
            cuchk__remember_freed(&release->facts.buffer, origin);
        return status;
    }
    /* A static destructor runs after CUDA has gone, and again in a forked child. */
    if (CUCHK__LOAD(&cuchk__is_closing) || status == cudaErrorCudartUnloading || cuchk__is_forked_child())
        return cuchk__is_wrapped(origin) ? status : cudaSuccess;
    if (release->took_record) cuchk__add_record(&release->record);
    release->facts = cuchk__describe((uintptr_t)release->pointer, NULL);
    bool is_refusal = status == cudaErrorInvalidValue || status == cudaErrorNotSupported;
    return is_refusal && report_bad_free(origin, release, status)
               ? status
               : cuchk__fail(origin, status, "nothing was freed");
}

static cudaError_t call_releaser(const cuchk__origin *origin, const cuchk__release *release) {
    if (release->releaser == CUCHK__FREE_ASYNC)
        return cudaFreeAsync(release->pointer, cuchk__stream_of(origin, release->stream));
    bool is_pinned = release->facts.place == CUCHK__PINNED;
    /* For stream-ordered memory cudaFree leaves the waiting to its caller. */
    cudaError_t status =
        release->took_record && release->record.is_stream_ordered ? cudaDeviceSynchronize() : cudaSuccess;
    if (status == cudaSuccess)
        status = cuchk__quietly(is_pinned ? cudaFreeHost(release->pointer) : cudaFree(release->pointer));
    /* A stale record may have named the wrong kind of memory. */
    if (status != cudaErrorInvalidValue ||
        is_pinned == (cuchk__range_at((uintptr_t)release->pointer).place == CUCHK__PINNED))
        return status;
    return is_pinned ? cudaFree(release->pointer) : cudaFreeHost(release->pointer);
}

/* Clean-up goes ahead whatever failed before, and yields the first failure. */
cudaError_t cuchk_detail_free(void *variable, int async, cudaStream_t stream, cuchk_site site) {
    cuchk__origin origin = {site, NULL};
    cuchk__release release = {.releaser = async ? CUCHK__FREE_ASYNC : CUCHK__FREE_ANY, .stream = stream};
    memcpy(&release.pointer, variable, sizeof release.pointer);
    cudaError_t earlier = cuchk__enter(&origin), status = cudaSuccess, found = cudaSuccess;
    memcpy(variable, &(void *){NULL}, sizeof release.pointer);
    if (release.pointer && !cuchk__before_release(&origin, &release, &status, &found))
        status = cuchk__after_release(&origin, &release, cuchk__quietly(call_releaser(&origin, &release)));
    if (earlier == cudaErrorCudartUnloading) earlier = cudaSuccess;
    return cuchk__leave(&origin, earlier != cudaSuccess ? earlier : status != cudaSuccess ? status : found);
}
