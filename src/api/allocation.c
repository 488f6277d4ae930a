#include "api/allocation.h"

#include <string.h>

#include "api/call.h"
#include "api/failure.h"
#include "rules/launch.h"
#include "rules/sizes.h"
#include "runtime/devices.h"
#include "runtime/journal.h"
#include "runtime/pointers.h"
#include "runtime/streams.h"

cudaError_t cuchk__bytes_of(const cuchk__origin *origin, cuchk_detail_count count, size_t *bytes) {
    cuchk__finding finding;
    *bytes = count.elements * count.element_size;
    if (cuchk__check_size(count.text ? "count" : "size", count.elements, count.element_size, &finding))
        return cuchk__emit(&finding, origin);
    return cuchk__check_count_text(count, &finding) ? cuchk__emit(&finding, origin) : cudaSuccess;
}

CUCHK__COLD static bool allocate_under_guard(const cuchk__origin *origin,
                                             const cuchk__allocation *allocation) {
    cuchk__finding notice;
    if (!cuchk__guard_allocate(allocation, origin, &notice)) return false;
    if (notice.id != CUCHK__NO_FINDING) cuchk__emit(&notice, origin);
    return true;
}

bool cuchk__before_allocation(const cuchk__origin *origin, const cuchk__allocation *allocation) {
    return (cuchk__flags() & CUCHK__GUARD) && allocate_under_guard(origin, allocation);
}

static bool competes_with(const cuchk__record *record, const void *argument) {
    const cuchk__range *wanted = argument;
    if ((record->buffer.place == CUCHK__PINNED) != (wanted->place == CUCHK__PINNED)) return false;
    cuchk__range range = cuchk__range_at(record->buffer.start);
    return range.start == record->range && (wanted->place == CUCHK__PINNED || range.device == wanted->device);
}

static void explain_out_of_memory(const cuchk__allocation *allocation, size_t asked,
                                  const cuchk_device_info *device, cuchk__finding *finding) {
    enum { HOLDERS_LISTED = 5 };
    size_t free_bytes = 0, total = 0;
    cuchk__find(finding, CUCHK__OUT_OF_MEMORY, cudaErrorMemoryAllocation, "cannot allocate %s of %s",
                cuchk__bytes(asked).text, cuchk__place_name(allocation->place));
    if (allocation->element_size > 1)
        cuchk__note(finding, "that is %zu elements of %zu bytes", asked / allocation->element_size,
                    allocation->element_size);
    if (allocation->place != CUCHK__PINNED &&
        cuchk__quietly(cudaMemGetInfo(&free_bytes, &total)) == cudaSuccess)
        cuchk__note(finding, "device %d, %s, has %s free of %s in total", device->device, device->name,
                    cuchk__bytes(free_bytes).text, cuchk__bytes(total).text);

    cuchk__holders holders;
    cuchk__list_holders(&holders, competes_with,
                        &(cuchk__range){.place = allocation->place, .device = device->device});
    if (holders.count)
        cuchk__note(finding, "the allocations that cuchk saw hold %s, most of it from:",
                    cuchk__bytes(holders.total_bytes).text);
    for (size_t i = 0; i < holders.count && i < HOLDERS_LISTED; i++)
        cuchk__note(finding, "  %s: %s in %zu buffer%s", cuchk__where(&holders.of[i].origin).text,
                    cuchk__bytes(holders.of[i].bytes).text, holders.of[i].count,
                    cuchk__plural(holders.of[i].count));

    if (allocation->place == CUCHK__PINNED)
        cuchk__help(finding, "pin less: move the data through a smaller pinned buffer");
    else if (asked > total)
        cuchk__help(finding,
                    "that is more than the whole GPU has: check how the size is computed, or work in pieces");
    else if (total - free_bytes > 2 * holders.total_bytes)
        cuchk__help(finding, "most of the memory is held elsewhere: `nvidia-smi` shows other processes");
    else
        cuchk__help(finding, "free the buffers that are no longer needed, or work in smaller pieces");
}

static bool diagnose_allocation(const cuchk__allocation *allocation, cudaError_t status,
                                cuchk__finding *finding) {
    const cuchk_device_info *device;
    size_t rows = allocation->pitch ? allocation->rows : 1;
    if (cuchk__check_size("size", allocation->bytes, 1, finding) ||
        cuchk__check_size("height", rows, allocation->bytes, finding))
        return true;
    if (cuchk__device_facts(CUCHK_CURRENT_DEVICE, &device) != cudaSuccess) return false;
    if (status == cudaErrorNotSupported && allocation->is_stream_ordered)
        return cuchk__check_feature(device, CUCHK_FEATURE_MEMORY_POOLS, finding);
    if (status == cudaErrorNotSupported && allocation->place == CUCHK__MANAGED)
        return cuchk__check_feature(device, CUCHK_FEATURE_MANAGED_MEMORY, finding);
    if (status != cudaErrorMemoryAllocation) return false;
    explain_out_of_memory(allocation, allocation->bytes * rows, device, finding);
    return true;
}

CUCHK__COLD static cudaError_t report_allocation(const cuchk__origin *origin,
                                                 const cuchk__allocation *allocation, cudaError_t status) {
    cuchk__finding finding;
    if (cuchk__is_wrapped(origin) && cuchk__this_thread.try_depth == 0 &&
        !cuchk__is_ignored(CUCHK__OUT_OF_MEMORY))
        CUCHK__STORE(&cuchk__an_allocation_failed, 1);
    if (!allocation->address) return cuchk__report_null(origin, "place for the pointer");
    if (!cuchk__is_about_arguments(status) || !diagnose_allocation(allocation, status, &finding))
        return cuchk__fail(origin, status, "nothing was allocated");
    finding.status = status;
    return cuchk__refuse(&finding, origin, "nothing was allocated");
}

cudaError_t cuchk__after_allocation(const cuchk__origin *origin, const cuchk__allocation *allocation,
                                    cudaError_t status) {
    if (status != cudaSuccess) return report_allocation(origin, allocation, status);
    uintptr_t start = (uintptr_t)*allocation->address;
    size_t size = allocation->pitch ? *allocation->pitch * allocation->rows : allocation->bytes;
    if (!start || !size) return cudaSuccess;
    cuchk__record record = {
        .range = start, .range_size = size, .is_stream_ordered = allocation->is_stream_ordered};
    record.buffer = (cuchk__buffer){.start = start,
                                    .size = size,
                                    .element_size = allocation->element_size,
                                    .place = allocation->place,
                                    .first_launch = cuchk__journal_end(),
                                    .allocated = *origin};
    record.is_in_graph =
        allocation->is_stream_ordered && cuchk__is_capturing(cuchk__stream_of(origin, allocation->stream));
    cuchk__saw_gpu_memory(start, size);
    /* Without its record a buffer still works, and is checked like one from plain cudaMalloc. */
    cuchk__add_record(&record);
    return cudaSuccess;
}

static cudaError_t call_allocator(const cuchk__origin *origin, const cuchk__allocation *allocation) {
    if (allocation->pitch)
        return cudaMallocPitch(allocation->address, allocation->pitch, allocation->bytes, allocation->rows);
    if (allocation->is_stream_ordered)
        return cudaMallocAsync(allocation->address, allocation->bytes,
                               cuchk__stream_of(origin, allocation->stream));
    if (allocation->place == CUCHK__PINNED)
        return cudaHostAlloc(allocation->address, allocation->bytes,
                             cudaHostAllocPortable | cudaHostAllocMapped);
    if (allocation->place == CUCHK__MANAGED)
        return cudaMallocManaged(allocation->address, allocation->bytes, allocation->managed_flags);
    return cudaMalloc(allocation->address, allocation->bytes);
}

static cudaError_t zero_buffer(cudaStream_t stream, cuchk__mailbox *mailbox, void *argument) {
    (void)mailbox;
    const cuchk__allocation *allocation = argument;
    return cudaMemsetAsync(*allocation->address, 0, allocation->bytes, stream);
}

/* On the side stream, so that it neither waits for the program's kernels nor races with its streams. */
static cudaError_t zero_or_release(const cuchk__origin *origin, cuchk__allocation *allocation) {
    cuchk__context *context;
    cudaError_t status = cuchk__use_context(&context);
    if (status == cudaSuccess) status = cuchk__on_side_stream(context, zero_buffer, allocation);
    if (status == cudaSuccess) return status;
    int level = cuchk_detail_try_begin();
    cuchk_free(*allocation->address, origin->site);
    cuchk_detail_try_abandon(level);
    return cuchk__fail(origin, status, "nothing was allocated");
}

static cudaError_t allocate_for_macro(void *variable, cuchk__allocation allocation, cuchk_detail_count count,
                                      bool is_zeroed, cuchk_site site) {
    cuchk__origin origin = {site, NULL};
    cuchk__finding finding;
    void *pointer = NULL;
    if (!variable) return cuchk__report_null(&origin, "place for the pointer");
    memcpy(variable, &pointer, sizeof pointer);
    allocation.address = &pointer;
    allocation.element_size = count.text ? count.element_size : 0;

    cudaError_t status = cuchk__enter(&origin);
    if (status == cudaSuccess) status = cuchk__bytes_of(&origin, count, &allocation.bytes);
    if (status == cudaSuccess && cuchk__check_size("height", allocation.rows, allocation.bytes, &finding))
        status = cuchk__emit(&finding, &origin);
    if (status != cudaSuccess || allocation.bytes == 0 || allocation.rows == 0)
        return cuchk__leave(&origin, status);

    if (!cuchk__before_allocation(&origin, &allocation))
        status = cuchk__after_allocation(&origin, &allocation, call_allocator(&origin, &allocation));
    if (status == cudaSuccess && is_zeroed) status = zero_or_release(&origin, &allocation);
    if (status == cudaSuccess) memcpy(variable, &pointer, sizeof pointer);
    return cuchk__leave(&origin, status);
}

cudaError_t cuchk_detail_alloc(void *variable, cuchk_detail_count count, cuchk_detail_allocation kind,
                               cudaStream_t stream, cuchk_site site) {
    cuchk__allocation allocation = {.rows = 1,
                                    .managed_flags = cudaMemAttachGlobal,
                                    .is_stream_ordered = kind == CUCHK_DETAIL_STREAM_ORDERED,
                                    .stream = stream};
    allocation.place = kind == CUCHK_DETAIL_PINNED    ? CUCHK__PINNED
                       : kind == CUCHK_DETAIL_MANAGED ? CUCHK__MANAGED
                                                      : CUCHK__ON_DEVICE;
    return allocate_for_macro(variable, allocation, count, kind == CUCHK_DETAIL_ZEROED, site);
}

cudaError_t cuchk_detail_alloc_2d(void *variable, size_t *pitch, cuchk_detail_count width, size_t height,
                                  cuchk_site site) {
    if (!pitch) return cuchk__report_null(&(cuchk__origin){site, NULL}, "place for the pitch");
    *pitch = 0;
    return allocate_for_macro(variable,
                              (cuchk__allocation){.pitch = pitch, .rows = height, .place = CUCHK__ON_DEVICE},
                              width, false, site);
}
