/* Resolves a shape against a kernel and the current device. */
#ifndef CUCHK_API_PLAN_H
#define CUCHK_API_PLAN_H

#include "runtime/kernels.h"
#include "runtime/tuner.h"

typedef struct cuchk__plan {
    const cuchk__kernel_entry *kernel;
    cuchk__geometry geometry; /* legal; or all zeros, if there is nothing to launch */
    cuchk__lap *lap;
} cuchk__plan;

/* Reports whatever is wrong. `timed_stream` is where the launch will go, or NULL if there will be none. */
cudaError_t cuchk__make_plan(const cuchk__origin *origin, cuchk__context *context, const cuchk_kernel *kernel,
                             const cuchk_shape *shape, cudaStream_t timed_stream, cuchk__plan *plan);

/* Gives the kernel all the shared memory there is, so that no later launch can lower the limit. */
cudaError_t cuchk__opt_in(const cuchk__kernel_entry *kernel);

#endif
