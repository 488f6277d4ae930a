/* The program's kernels, as it registers them with the runtime before main. */
#ifndef CUCHK_AUTO_REGISTRY_H
#define CUCHK_AUTO_REGISTRY_H

#include "platform/platform.h"

#include <cuchk.h>

typedef struct cuchk__known_kernel {
    cuchk_kernel kernel;
    cuchk_build builds[2]; /* by whether the launch uses the per-thread stream */
    bool is_from_library;  /* so the line of its <<<>>> is in NVIDIA's headers */
} cuchk__known_kernel;

void cuchk__register_module(void **module, const void *fatbin);
void cuchk__register_kernel(void **module, const void *function, const char *mangled_name);

/* CUDA 13 launches by a handle, which is NULL if the runtime could not give one. */
void cuchk__register_handle(const void *handle, const void *function);

/* By function or handle; NULL if it is unknown. The first call for a kernel needs a context. */
const cuchk__known_kernel *cuchk__known_kernel_at(const void *key);

#endif
