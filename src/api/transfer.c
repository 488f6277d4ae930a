#include "api/transfer.h"

#include "api/call.h"
#include "api/failure.h"
#include "api/wait.h"
#include "guard/arrivals.h"
#include "guard/inspect.h"
#include "runtime/pointers.h"
#include "runtime/streams.h"

static void describe_side(const cuchk__origin *origin, cuchk__transfer *transfer, int index,
                          const cuchk__copy_side *side, bool is_thorough) {
    cuchk__side_facts *facts = &transfer->facts[index];
    if (!is_thorough) {
        /* A buffer that holds the whole copy needs no history. */
        cuchk__range range = cuchk__range_at(facts->pointer.address);
        facts->pointer.place = range.place;
        if (range.size && transfer->copy.width <= range.size - (facts->pointer.address - range.start)) return;
    }
    cuchk__record record;
    facts->pointer = cuchk__describe((uintptr_t)side->start, &record);
    transfer->is_guarded[index] = record.protection != CUCHK__UNGUARDED;
    if (facts->pointer.place == CUCHK__ON_HOST)
        facts->end_is_unmapped =
            !cuchk__host_can_read(facts->pointer.address + cuchk__copy_span(&transfer->copy, side) - 1);
    /* The driver does not know memory that a capture has allocated until its graph runs. */
    if (facts->pointer.place == CUCHK__NOWHERE && !facts->pointer.buffer.size && transfer->is_async &&
        cuchk__is_capturing(cuchk__stream_of(origin, transfer->stream)))
        facts->pointer.place = CUCHK__UNASKED;
}

/* Asking about a host address is slow, so a small copy asks only about the side that may be the GPU's. */
static void describe_sides(const cuchk__origin *origin, cuchk__transfer *transfer, bool is_thorough) {
    enum { LARGE_TRANSFER = 1 << 18 };
    const cuchk__copy *copy = &transfer->copy;
    const cuchk__copy_side *sides[] = {&copy->dst, &copy->src};
    bool is_likely[2];
    for (int i = 0; i < 2; i++)
        is_likely[i] = sides[i]->is_symbol ||
                       (!sides[i]->is_absent && cuchk__may_be_gpu_memory((uintptr_t)sides[i]->start));
    is_thorough |= copy->is_pitched || copy->width >= LARGE_TRANSFER || (!is_likely[0] && !is_likely[1]);
    for (int i = 0; i < 2; i++) {
        transfer->facts[i].pointer.address = (uintptr_t)sides[i]->start;
        if (!sides[i]->is_absent && !sides[i]->is_symbol &&
            (is_thorough || is_likely[i] || cuchk__is_near_null((uintptr_t)sides[i]->start)))
            describe_side(origin, transfer, i, sides[i], is_thorough);
    }
}

static const char *nothing_moved(const cuchk__transfer *transfer) {
    return transfer->copy.is_fill ? "nothing was written" : "nothing was copied";
}

CUCHK__COLD static cudaError_t report_transfer(const cuchk__origin *origin, cuchk__transfer *transfer,
                                               cuchk__finding *finding) {
    finding->is_echo = finding->id == CUCHK__NULL_POINTER && cuchk__is_wrapped(origin) &&
                       CUCHK__LOAD(&cuchk__an_allocation_failed);
    transfer->was_reported = true;
    return cuchk__refuse(finding, origin, nothing_moved(transfer));
}

cudaError_t cuchk__before_transfer(const cuchk__origin *origin, cuchk__transfer *transfer) {
    cuchk__finding finding;
    transfer->journal_end = cuchk__journal_end();
    describe_sides(origin, transfer, cuchk__flags() & CUCHK__GUARD);
    if (!cuchk__check_copy(&transfer->copy, transfer->facts, false, &finding)) return cudaSuccess;
    if (!cuchk__is_wrapped(origin)) return report_transfer(origin, transfer, &finding);

    /* cuchk-auto lets CUDA judge, unless guard's margins would hide the mistake or CUDA would crash on it. */
    bool is_hidden = (transfer->is_guarded[0] || transfer->is_guarded[1]) &&
                     (finding.id == CUCHK__COPY_OVERFLOW || finding.id == CUCHK__USE_AFTER_FREE);
    bool would_crash = transfer->facts[0].end_is_unmapped || transfer->facts[1].end_is_unmapped;
    for (int i = 0; i < 2; i++) {
        bool is_called_host = transfer->copy.kind == cudaMemcpyDefault || !(transfer->copy.kind & (1 << i));
        would_crash |=
            !transfer->copy.is_fill && is_called_host && transfer->facts[i].pointer.place == CUCHK__NOWHERE;
    }
    if ((is_hidden || would_crash) && cuchk__load_driver() == cudaSuccess && !cuchk__is_forked_child())
        report_transfer(origin, transfer, &finding);
    return is_hidden ? finding.status : cudaSuccess;
}

CUCHK__COLD static cudaError_t diagnose_transfer(const cuchk__origin *origin, cuchk__transfer *transfer,
                                                 cudaError_t status) {
    if (!cuchk__is_about_arguments(status) || status == cudaErrorInvalidSymbol)
        return cuchk__fail(origin, status, nothing_moved(transfer));
    if (transfer->was_reported) return status;
    describe_sides(origin, transfer, true);
    for (int i = 0; i < 2; i++) {
        const cuchk__copy_side *side = i ? &transfer->copy.src : &transfer->copy.dst;
        cuchk__pointer *pointer = &transfer->facts[i].pointer;
        if (!side->is_symbol) continue;
        *pointer = (cuchk__pointer){.place = CUCHK__ON_DEVICE};
        cudaError_t looked_up = cuchk__quietly(cudaGetSymbolSize(&pointer->buffer.size, side->start));
        if (looked_up != cudaSuccess) return cuchk__fail(origin, looked_up, nothing_moved(transfer));
    }
    cuchk__finding finding;
    if (!cuchk__check_copy(&transfer->copy, transfer->facts, true, &finding))
        return cuchk__fail(origin, status, nothing_moved(transfer));
    finding.status = status;
    return report_transfer(origin, transfer, &finding);
}

CUCHK__COLD static cudaError_t inspect_copy_to_host(const cuchk__origin *origin,
                                                    const cuchk__transfer *transfer) {
    const cuchk__copy *copy = &transfer->copy;
    const cuchk__pointer *source = &transfer->facts[1].pointer;
    cudaStream_t stream = cuchk__stream_of(origin, transfer->stream);
    if (transfer->is_async && cuchk__is_capturing(stream)) return cudaSuccess;
    bool is_contiguous = !copy->is_pitched || copy->depth == 1 || copy->dst.slice_rows == copy->height;
    cuchk__arrival arrival = {(const char *)copy->dst.start + copy->dst.offset,
                              copy->width,
                              copy->is_pitched ? copy->height * (is_contiguous ? copy->depth : 1) : 1,
                              copy->dst.pitch,
                              (source->address + copy->src.offset) % 4,
                              copy->element_size};
    /* Only a copy into pinned memory returns before it is done. */
    if (transfer->is_async && transfer->facts[0].pointer.place == CUCHK__PINNED) {
        cuchk__await_arrival(&arrival, source, origin, stream);
        return cudaSuccess;
    }
    cudaError_t status = cuchk__inspect_address(source->address, origin);
    return status != cudaSuccess ? status : cuchk__inspect_arrival(&arrival, source, origin);
}

cudaError_t cuchk__after_transfer(const cuchk__origin *origin, cuchk__transfer *transfer,
                                  cudaError_t status) {
    if (status != cudaSuccess) return diagnose_transfer(origin, transfer, status);
    const cuchk__copy *copy = &transfer->copy;
    if (cuchk__copy_is_empty(copy)) return cudaSuccess;
    cuchk__finding finding;
    if (cuchk__check_direction(copy, transfer->facts, false, &finding))
        status = cuchk__emit(&finding, origin);

    cuchk__place dst = transfer->facts[0].pointer.place;
    bool is_from_device = copy->src.is_symbol || transfer->facts[1].pointer.place == CUCHK__ON_DEVICE;
    if (!is_from_device || copy->dst.is_absent || copy->dst.is_symbol || dst == CUCHK__ON_DEVICE ||
        dst == CUCHK__MANAGED)
        return status;
    if (!transfer->is_async && status == cudaSuccess)
        status = cuchk__after_wait(origin, cuchk__stream_of(origin, NULL), transfer->journal_end);
    return status == cudaSuccess && transfer->is_guarded[1] ? inspect_copy_to_host(origin, transfer) : status;
}
