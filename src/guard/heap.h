/* Allocating and freeing under guard. */
#ifndef CUCHK_GUARD_HEAP_H
#define CUCHK_GUARD_HEAP_H

#include "report/finding.h"
#include "runtime/records.h"

/* An allocation as its caller describes it. */
typedef struct cuchk__allocation {
    void **address;
    size_t bytes;  /* of one row, if pitched */
    size_t *pitch; /* NULL unless pitched */
    size_t rows;
    size_t element_size;
    cuchk__place place;
    unsigned managed_flags;
    bool is_stream_ordered;
    cudaStream_t stream;
    bool stays_unguarded;
} cuchk__allocation;

/* Makes and records the allocation; false leaves it to CUDA. `notice` is set, else its id is
 * CUCHK__NO_FINDING, if fences ran out. */
bool cuchk__guard_allocate(const cuchk__allocation *allocation, const cuchk__origin *origin,
                           cuchk__finding *notice);

/* Takes over a guarded buffer whose record was removed. With `is_idle`, no kernel can still be using it. */
void cuchk__guard_retire(const cuchk__record *record, const cuchk__origin *origin, bool is_idle);

bool cuchk__quarantine_is_full(void);

/* Drops the records of contexts that were reset, and releases their fenced memory, which CUDA does not. */
void cuchk__guard_sweep(void);

bool cuchk__has_fenced_buffers(void);
bool cuchk__was_unmapped_by_guard(uintptr_t address);

/* After a plain cudaFree has refused fenced memory: later buffers get only what it accepts, and fenced
 * ones are no longer called leaks. */
void cuchk__give_up_fences(cuchk__finding *notice);
bool cuchk__gave_up_fences(void);

#endif
