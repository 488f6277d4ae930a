/* The checks around a copy or a fill. */
#ifndef CUCHK_API_TRANSFER_H
#define CUCHK_API_TRANSFER_H

#include "rules/copy.h"

typedef struct cuchk__transfer {
    cuchk__copy copy;
    bool is_async;
    cudaStream_t stream;
    /* Filled in by cuchk__before_transfer. */
    cuchk__side_facts facts[2];
    bool is_guarded[2];
    bool was_reported;
    uint64_t journal_end;
} cuchk__transfer;

/* Unless this returns cudaSuccess, CUDA is not to be called. */
cudaError_t cuchk__before_transfer(const cuchk__origin *origin, cuchk__transfer *transfer);

/* Explains `status`, or lets guard look at the data. Returns the status to yield. */
cudaError_t cuchk__after_transfer(const cuchk__origin *origin, cuchk__transfer *transfer, cudaError_t status);

#endif
