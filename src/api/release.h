/* The checks around a free. */
#ifndef CUCHK_API_RELEASE_H
#define CUCHK_API_RELEASE_H

#include "runtime/records.h"

typedef struct cuchk__release {
    void *pointer;
    cuchk__releaser releaser;
    cudaStream_t stream;
    /* Filled in by cuchk__before_release. */
    cuchk__pointer facts;
    cuchk__record record;
    bool took_record;
} cuchk__release;

/* True, with the status that CUDA would have given, if CUDA is not to be called. `found` is the status of
 * what guard found in the buffer. */
bool cuchk__before_release(const cuchk__origin *origin, cuchk__release *release, cudaError_t *status,
                           cudaError_t *found);

/* Remembers the buffer, or explains `status`. Returns the status to yield. */
cudaError_t cuchk__after_release(const cuchk__origin *origin, cuchk__release *release, cudaError_t status);

#endif
