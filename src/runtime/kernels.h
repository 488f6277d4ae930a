/* Facts about kernels, cached for each context. */
#ifndef CUCHK_RUNTIME_KERNELS_H
#define CUCHK_RUNTIME_KERNELS_H

#include "rules/launch.h"
#include "runtime/context.h"

typedef struct cuchk__kernel_entry {
    struct cuchk__kernel_entry *next;
    const void *function;
    const cuchk__context *context;
    CUfunction handle;
    cuchk__kernel_facts facts; /* as at first sight: the program may change max_dynamic_shared */
} cuchk__kernel_entry;

/* The first call loads the kernel, and tells its CUCHK_ASSERTs where to write. */
cudaError_t cuchk__find_kernel(cuchk__context *context, const cuchk_kernel *kernel,
                               const cuchk__kernel_entry **entry);

/* Asks CUDA, not the cache. */
cudaError_t cuchk__query_kernel(const cuchk_kernel *kernel, cuchk__kernel_facts *facts);

#endif
