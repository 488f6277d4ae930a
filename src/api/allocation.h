/* The checks around an allocation. */
#ifndef CUCHK_API_ALLOCATION_H
#define CUCHK_API_ALLOCATION_H

#include "guard/heap.h"

/* True if guard has made the allocation, and CUDA is not to be called. */
bool cuchk__before_allocation(const cuchk__origin *origin, const cuchk__allocation *allocation);

/* Records the buffer, or explains `status`, which it returns. */
cudaError_t cuchk__after_allocation(const cuchk__origin *origin, const cuchk__allocation *allocation,
                                    cudaError_t status);

/* Warns of a count that looks like bytes, then refuses one whose bytes overflow. */
cudaError_t cuchk__bytes_of(const cuchk__origin *origin, cuchk_detail_count count, size_t *bytes);

#endif
