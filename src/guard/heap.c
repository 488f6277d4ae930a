#include "guard/heap.h"

#include <stdlib.h>

#include "guard/canary.h"
#include "guard/fence.h"
#include "report/emit.h"
#include "report/settings.h"
#include "rules/sizes.h"
#include "runtime/captures.h"
#include "runtime/journal.h"
#include "runtime/pointers.h"
#include "runtime/streams.h"

/* The memory that fences may waste, and what freed buffers may keep out of use. */
#define FENCE_BUDGET ((size_t)512 << 20)
#define QUARANTINE_MEMORY ((size_t)64 << 20)
#define QUARANTINE_ADDRESSES ((size_t)64 << 30)

typedef struct retired_buffer {
    struct retired_buffer *next;
    cuchk__record record;
    bool holds_memory;
} retired_buffer;

/* Under CUCHK__LOCK_GUARD. */
static struct {
    size_t fence_waste, fenced_count;
    bool gave_up_fences;
    const cuchk__context *latest_context;
    retired_buffer *oldest, *newest;
    size_t retired_count, retired_memory, retired_addresses;
} guard_heap;

static void unmap_buffer(const cuchk__record *record) {
    cuchk__unmap_fenced(record);
    guard_heap.fence_waste -= record->range_size - record->buffer.size;
    guard_heap.fenced_count--;
}

static void release_buffer(const cuchk__record *record, bool holds_memory, cudaStream_t stream) {
    if (record->protection == CUCHK__FENCED) {
        if (holds_memory) unmap_buffer(record);
        cuchk__release_addresses(record);
    } else if (cuchk__record_is_current(record)) {
        cuchk__quietly(stream ? cudaFreeAsync((void *)record->range, stream)
                              : cudaFree((void *)record->range));
    }
}

static void release_oldest(void) {
    retired_buffer *oldest = guard_heap.oldest;
    cuchk__record unwanted;
    guard_heap.oldest = oldest->next;
    guard_heap.retired_count--;
    guard_heap.retired_addresses -= oldest->record.range_size;
    if (oldest->holds_memory) {
        guard_heap.retired_memory -= oldest->record.range_size;
        if (cuchk__record_is_current(&oldest->record) &&
            cuchk__take_record(oldest->record.buffer.start, &unwanted))
            cuchk__remember_freed(&oldest->record.buffer, &oldest->record.buffer.freed);
    }
    release_buffer(&oldest->record, oldest->holds_memory, NULL);
    free(oldest);
}

static bool holds_too_much(void) {
    return guard_heap.oldest &&
           (guard_heap.retired_count > CUCHK__FREED_KEPT || guard_heap.retired_memory > QUARANTINE_MEMORY ||
            guard_heap.retired_addresses > QUARANTINE_ADDRESSES);
}

bool cuchk__quarantine_is_full(void) {
    cuchk__lock(CUCHK__LOCK_GUARD);
    bool is_full = holds_too_much();
    cuchk__unlock(CUCHK__LOCK_GUARD);
    return is_full;
}

void cuchk__guard_retire(const cuchk__record *record, const cuchk__origin *origin, bool is_idle) {
    retired_buffer *retired = malloc(sizeof *retired);
    cuchk__remember_freed(&record->buffer, origin);
    cuchk__lock(CUCHK__LOCK_GUARD);
    if (retired) {
        *retired = (retired_buffer){NULL, *record, record->protection != CUCHK__FENCED || !is_idle};
        retired->record.buffer.is_freed = true;
        retired->record.buffer.freed = *origin;
        retired->record.buffer.launches_end = cuchk__journal_end();
        /* The driver still knows memory that is held back, so a record has to say that it was freed. */
        if (retired->holds_memory)
            cuchk__add_record(&retired->record);
        else
            unmap_buffer(record);
        *(guard_heap.oldest ? &guard_heap.newest->next : &guard_heap.oldest) = retired;
        guard_heap.newest = retired;
        guard_heap.retired_count++;
        guard_heap.retired_memory += retired->holds_memory ? record->range_size : 0;
        guard_heap.retired_addresses += record->range_size;
    } else if (is_idle) {
        release_buffer(record, true, NULL);
    }
    while (is_idle && holds_too_much()) release_oldest();
    cuchk__unlock(CUCHK__LOCK_GUARD);
}

static bool keep_if_context_lives(const cuchk__record *record, void *unused) {
    (void)unused;
    if (record->protection == CUCHK__UNGUARDED || !record->context->is_primary ||
        cuchk__context_is_alive(record->context))
        return true;
    if (record->protection != CUCHK__FENCED) return record->is_stream_ordered; /* pools outlive a reset */
    if (!record->buffer.is_freed) release_buffer(record, true, NULL);
    return record->buffer.is_freed;
}

void cuchk__guard_sweep(void) {
    cuchk__lock(CUCHK__LOCK_GUARD);
    cuchk__visit_records(keep_if_context_lives, NULL);
    cuchk__unlock(CUCHK__LOCK_GUARD);
}

static bool allocate_with_canaries(const cuchk__allocation *allocation, cudaStream_t stream, size_t before,
                                   cuchk__record *record) {
    void *range = NULL;
    size_t size = before + record->buffer.size + CUCHK__CANARY_BYTES;
    cudaError_t status = stream ? cudaMallocAsync(&range, size, stream)
                         : allocation->place == CUCHK__MANAGED
                             ? cudaMallocManaged(&range, size, allocation->managed_flags)
                             : cudaMalloc(&range, size);
    record->protection = CUCHK__CANARIES;
    record->range = (uintptr_t)range;
    record->range_size = size;
    record->buffer.start = record->range + before;
    return cuchk__quietly(status) == cudaSuccess;
}

static bool allocate_fenced(cuchk__record *record, cuchk__finding *notice) {
    size_t size = record->buffer.size, mapped_size = cuchk__fenced_size(record->buffer.device, size);
    cuchk__lock(CUCHK__LOCK_GUARD);
    bool is_affordable = mapped_size && guard_heap.fence_waste + (mapped_size - size) <= FENCE_BUDGET;
    bool is_mapped = is_affordable && cuchk__map_fenced(record, mapped_size);
    guard_heap.fence_waste += is_mapped ? mapped_size - size : 0;
    size_t fenced_count = guard_heap.fenced_count += is_mapped;
    cuchk__unlock(CUCHK__LOCK_GUARD);
    record->protection = CUCHK__FENCED;
    if (is_mapped) return true;
    cuchk__find(notice, CUCHK__GUARD_FALLBACK, cudaSuccess,
                "guard cannot fence this buffer, and falls back to canaries for it and others like it");
    notice->cause = CUCHK__GUARD_FALLBACK;
    if (mapped_size && !is_affordable)
        cuchk__note(notice, "the fences of %zu live buffers have used up the budget of %zu MiB", fenced_count,
                    FENCE_BUDGET >> 20);
    else
        cuchk__note(notice, "the driver could not map the memory");
    cuchk__note(notice, "canaries catch writes within %d bytes of a buffer, but no reads",
                CUCHK__CANARY_BYTES);
    return false;
}

static bool is_guardable(const cuchk__allocation *allocation, cudaStream_t stream) {
    if (allocation->stays_unguarded || allocation->place == CUCHK__PINNED || !allocation->address)
        return false;
    /* During a capture an allocation either belongs to the graph, or must fail as it would without guard. */
    return stream ? !cuchk__is_capturing(stream) : cuchk__open_capture().serial == 0;
}

static bool place_buffer(const cuchk__allocation *allocation, cudaStream_t stream, cuchk__record *record,
                         cuchk__finding *notice) {
    cuchk__lock(CUCHK__LOCK_GUARD);
    bool gave_up = guard_heap.gave_up_fences;
    /* The macros do not see a reset; a new context is the sign of one. */
    if (guard_heap.latest_context != record->context && record->context == cuchk__all_contexts()) {
        cuchk__visit_records(keep_if_context_lives, NULL);
        guard_heap.latest_context = record->context;
    }
    cuchk__unlock(CUCHK__LOCK_GUARD);
    /* With nothing before the buffer, CUDA's own frees and IPC accept its pointer. */
    if (stream || allocation->place == CUCHK__MANAGED || gave_up || (cuchk__flags() & CUCHK__CANARIES_ONLY))
        return allocate_with_canaries(allocation, stream, 0, record);
    return allocate_fenced(record, notice) ||
           allocate_with_canaries(allocation, stream, CUCHK__CANARY_BYTES, record);
}

bool cuchk__guard_allocate(const cuchk__allocation *allocation, const cuchk__origin *origin,
                           cuchk__finding *notice) {
    cudaStream_t stream = allocation->is_stream_ordered ? cuchk__stream_of(origin, allocation->stream) : NULL;
    cuchk__rows rows = {allocation->pitch ? cuchk__round_up(allocation->bytes, CUCHK__ALIGNMENT) : 0,
                        allocation->bytes};
    size_t size = allocation->pitch ? cuchk__times(rows.pitch, allocation->rows) : allocation->bytes;
    cuchk__context *context;
    notice->id = CUCHK__NO_FINDING;
    if (size == 0 || cuchk__use_context(&context) != cudaSuccess || size > context->device->total_memory ||
        !is_guardable(allocation, stream))
        return false;

    cuchk__record record = {.context = context, .is_stream_ordered = stream != NULL};
    record.buffer = (cuchk__buffer){.size = size,
                                    .element_size = allocation->element_size,
                                    .place = allocation->place,
                                    .device = context->device->device,
                                    .errors_before = cuchk__error_count(),
                                    .allocated = *origin};
    if (!place_buffer(allocation, stream, &record, notice)) return false;
    /* Only now: until CUDA gave the address out, another thread may have launched with it. */
    record.buffer.first_launch = cuchk__journal_end();
    record.range_id = cuchk__range_at(record.buffer.start).id;
    cuchk__saw_gpu_memory(record.range, record.range_size);

    cuchk__lock(CUCHK__LOCK_GUARD);
    bool is_ready = cuchk__record_is_current(&record) && cuchk__paint(&record, rows, stream) == cudaSuccess &&
                    cuchk__add_record(&record);
    if (!is_ready) release_buffer(&record, true, stream);
    cuchk__unlock(CUCHK__LOCK_GUARD);
    if (!is_ready) return false;
    *allocation->address = (void *)record.buffer.start;
    if (allocation->pitch) *allocation->pitch = rows.pitch;
    return true;
}

bool cuchk__has_fenced_buffers(void) {
    cuchk__lock(CUCHK__LOCK_GUARD);
    bool has_any = guard_heap.fenced_count > 0;
    cuchk__unlock(CUCHK__LOCK_GUARD);
    return has_any;
}

bool cuchk__was_unmapped_by_guard(uintptr_t address) {
    cuchk__lock(CUCHK__LOCK_GUARD);
    const retired_buffer *retired = guard_heap.oldest;
    while (retired &&
           (retired->holds_memory || address - retired->record.range >= retired->record.range_size))
        retired = retired->next;
    cuchk__unlock(CUCHK__LOCK_GUARD);
    return retired != NULL;
}

void cuchk__give_up_fences(cuchk__finding *notice) {
    cuchk__lock(CUCHK__LOCK_GUARD);
    guard_heap.gave_up_fences = true;
    cuchk__unlock(CUCHK__LOCK_GUARD);
    cuchk__find(notice, CUCHK__GUARD_FALLBACK, cudaSuccess,
                "a plain cudaFree failed: under guard it cannot free fenced memory from CUCHK_ALLOC");
    notice->cause = cuchk__mix(CUCHK__GUARD_FALLBACK, 1);
    cuchk__note(
        notice,
        "that buffer stays allocated; later ones get canaries instead of fences, which cudaFree accepts");
    cuchk__note(notice, "cuchk did not see the pointer: if it came from elsewhere, the free itself is wrong");
    cuchk__help(notice, "free it with CUCHK_FREE, link cuchk-auto, or run with CUCHK_OPTIONS=guard=canary");
}

bool cuchk__gave_up_fences(void) {
    cuchk__lock(CUCHK__LOCK_GUARD);
    bool gave_up = guard_heap.gave_up_fences;
    cuchk__unlock(CUCHK__LOCK_GUARD);
    return gave_up;
}
