/* The stream captures that cuchk-auto has seen begin. */
#ifndef CUCHK_RUNTIME_CAPTURES_H
#define CUCHK_RUNTIME_CAPTURES_H

#include "report/origin.h"

typedef struct cuchk__capture {
    cudaStream_t stream;
    cuchk__origin began;
    uint64_t serial; /* 0 if there is none */
} cuchk__capture;

/* Only 16 at a time are kept. */
void cuchk__capture_began(cudaStream_t stream, const cuchk__origin *origin);
void cuchk__capture_ended(cudaStream_t stream);

/* The latest of those still open. */
cuchk__capture cuchk__open_capture(void);

#endif
