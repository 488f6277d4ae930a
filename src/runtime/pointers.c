#include "runtime/pointers.h"

#include "rules/sizes.h"

/* The driver reserves addresses 32 MiB at a time. */
enum { REGION_SHIFT = 25 };
static cuchk__shared gpu_regions[8192];

bool cuchk__may_be_gpu_memory(uintptr_t address) {
    return CUCHK__LOAD(&gpu_regions[(address >> REGION_SHIFT) % CUCHK__COUNT(gpu_regions)]);
}

void cuchk__saw_gpu_memory(uintptr_t start, size_t size) {
    for (uintptr_t region = start >> REGION_SHIFT; region <= (start + size) >> REGION_SHIFT; region++) {
        cuchk__shared *seen = &gpu_regions[region % CUCHK__COUNT(gpu_regions)];
        if (!CUCHK__LOAD(seen)) CUCHK__STORE(seen, 1);
    }
}

cuchk__range cuchk__range_at(uintptr_t address) {
    CUpointer_attribute asked[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE,
        CU_POINTER_ATTRIBUTE_BUFFER_ID,        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    cuchk__range range = {0};
    unsigned type = 0, is_managed = 0;
    void *answers[] = {&type, &is_managed, &range.start, &range.size, &range.id, &range.device};
    if (cuchk__load_driver() == cudaSuccess &&
        cuchk__cu.PointerGetAttributes(CUCHK__COUNT(asked), asked, answers, address) != CUDA_SUCCESS)
        return (cuchk__range){.place = CUCHK__UNASKED};
    if (!type) return (cuchk__range){.place = CUCHK__NOWHERE};
    range.place = is_managed ? CUCHK__MANAGED : type == CU_MEMORYTYPE_HOST ? CUCHK__PINNED : CUCHK__ON_DEVICE;
    cuchk__saw_gpu_memory(address, 0);
    return range;
}

static bool record_matches(const cuchk__record *record, const cuchk__range *range) {
    if (record->range != range->start || record->buffer.place != range->place) return false;
    return record->range_id ? record->range_id == range->id : record->range_size == range->size;
}

bool cuchk__record_is_current(const cuchk__record *record) {
    cuchk__range range = cuchk__range_at(record->buffer.start);
    return record_matches(record, &range);
}

CUCHK__COLD static void describe_unknown(cuchk__pointer *pointer) {
    cuchk__record record;
    if (cuchk__host_can_read(pointer->address)) pointer->place = CUCHK__ON_HOST;
    if (!cuchk__may_be_gpu_memory(pointer->address)) return;
    if (!cuchk__find_record(pointer->address, &record)) {
        cuchk__find_freed(pointer->address, &pointer->buffer);
        return;
    }
    pointer->buffer = record.buffer;
    if (record.is_in_graph)
        pointer->place = CUCHK__ON_DEVICE;
    else
        pointer->buffer.is_freed = true;
}

cuchk__pointer cuchk__describe(uintptr_t address, cuchk__record *record) {
    cuchk__record unwanted;
    if (!record) record = &unwanted;
    cuchk__range range = cuchk__range_at(address);
    cuchk__pointer pointer = {
        address,
        range.place,
        {.start = range.start, .size = range.size, .place = range.place, .device = range.device}};
    bool is_recorded =
        range.size && cuchk__find_record(range.start, record) && record_matches(record, &range);
    if (is_recorded)
        pointer.buffer = record->buffer;
    else
        record->protection = CUCHK__UNGUARDED;
    pointer.buffer.device = range.device;
    if (range.place == CUCHK__NOWHERE) describe_unknown(&pointer);
    return pointer;
}

cuchk__range cuchk__range_beside(uintptr_t address, size_t element_size) {
    cuchk__range before = cuchk__range_at(address - 1);
    return before.size ? before : cuchk__range_at(address + cuchk__max(element_size, 1));
}

typedef struct holder_census {
    cuchk__holders *holders;
    bool (*counts)(const cuchk__record *record, const void *argument);
    const void *argument;
} holder_census;

static bool count_holder(const cuchk__record *record, void *argument) {
    const holder_census *census = argument;
    cuchk__holders *holders = census->holders;
    if (record->buffer.is_freed || !census->counts(record, census->argument)) return true;
    cuchk__holder holder = {record->buffer.allocated, cuchk__line_key(&record->buffer.allocated), 0, 0};
    size_t at = 0;
    while (at < holders->count && holders->of[at].line != holder.line) at++;
    holders->total_bytes += record->buffer.size;
    if (at == CUCHK__COUNT(holders->of)) {
        holders->unlisted++;
        return true;
    }
    if (at == holders->count)
        holders->count++;
    else
        holder = holders->of[at];
    holder.count++;
    holder.bytes += record->buffer.size;
    for (; at > 0 && holders->of[at - 1].bytes < holder.bytes; at--) holders->of[at] = holders->of[at - 1];
    holders->of[at] = holder;
    return true;
}

void cuchk__list_holders(cuchk__holders *holders,
                         bool (*counts)(const cuchk__record *record, const void *argument),
                         const void *argument) {
    holders->count = holders->total_bytes = holders->unlisted = 0;
    cuchk__visit_records(count_holder, &(holder_census){holders, counts, argument});
}
