/* The tests' kernels. Each takes (float *out, const float *in, long long n). */
#ifndef UNIT_KERNELS_H
#define UNIT_KERNELS_H

#include "harness.h"

extern standin_kernel idle;  /* does nothing */
extern standin_kernel twice; /* out[i] = 2 * in[i] for each i below n */
extern standin_kernel poke;  /* out[n] = 1 */
extern standin_kernel trap;  /* faults with the status n */

extern const cuchk_param kernel_params[3];
#define KERNEL(kernel) (&(cuchk_kernel){&(kernel), #kernel, kernel_params, 3})
#define ARGS(out, in, n) ((void *[]){&(float *){out}, &(const float *){in}, &(long long){n}})
#define LAUNCH(kernel, shape, out, in, n)                                                                    \
    cuchk_launch(KERNEL(kernel), (cuchk_shape[]){shape}, ARGS(out, in, n), CUCHK_HERE)
#define LAUNCH_IDLE(shape) LAUNCH(idle, shape, NULL, NULL, 0)

/* Device memory from CUCHK_ALLOC, on the caller's line. */
#define NEW_FLOATS(n) new_floats(n, CUCHK_HERE)
float *new_floats(size_t n, cuchk_site site);

cudaStream_t new_stream(unsigned flags);
size_t volume(dim3 axes);

#endif
