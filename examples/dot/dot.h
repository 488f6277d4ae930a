/* What the C and CUDA files of the dot product share. */
#ifndef DOT_H
#define DOT_H

#include <cuchk.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A running total, worth sum + error. */
typedef struct __align__(16) dot_total {
    double sum;
    double error; /* What rounding took from the sum, if that is tracked. */
}
dot_total;

/* Adds the dot product of x and y to `total`. All three are in device memory. */
void dot_on_gpu(size_t n, const double *x, const double *y, dot_total *total);

#ifdef __cplusplus
}
#endif

#ifdef __CUDACC__
/* Safe from many threads at once. It is in another file than its caller, which takes nvcc's -rdc=true. */
__device__ void add_to_total(dot_total *total, double value);
#endif

#endif
