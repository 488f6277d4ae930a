/* What lies at an address: the driver's answer, with the history from cuchk's records. It is safe during
 * capture, after a fault and in a thread without a context. */
#ifndef CUCHK_RUNTIME_POINTERS_H
#define CUCHK_RUNTIME_POINTERS_H

#include "runtime/records.h"

/* The driver's answer alone. */
typedef struct cuchk__range {
    cuchk__place place; /* CUCHK__NOWHERE if CUDA does not know it; CUCHK__UNASKED if asking failed */
    uintptr_t start;
    size_t size;
    unsigned long long id;
    int device;
} cuchk__range;

cuchk__range cuchk__range_at(uintptr_t address);

/* `record` may be NULL. Its protection is CUCHK__UNGUARDED if no record holds the address. */
cuchk__pointer cuchk__describe(uintptr_t address, cuchk__record *record);

/* Whether the driver still has the allocation that was recorded. */
bool cuchk__record_is_current(const cuchk__record *record);

/* A quick filter: false for most host addresses, and never for GPU memory that cuchk has seen. */
bool cuchk__may_be_gpu_memory(uintptr_t address);
void cuchk__saw_gpu_memory(uintptr_t start, size_t size);

/* The live buffer that an end pointer, or one for 1-based indexing, belongs to; else its size is 0. */
cuchk__range cuchk__range_beside(uintptr_t address, size_t element_size);

/* Live memory by the line that allocated it, the largest first. Lines past the capacity are left out. */
typedef struct cuchk__holder {
    cuchk__origin origin;
    uint64_t line;
    size_t count, bytes;
} cuchk__holder;

typedef struct cuchk__holders {
    size_t count, total_bytes, unlisted;
    cuchk__holder of[128];
} cuchk__holders;

void cuchk__list_holders(cuchk__holders *holders,
                         bool (*counts)(const cuchk__record *record, const void *argument),
                         const void *argument);

#endif
