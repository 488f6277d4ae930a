#include "sample_kernels.cuh"

static __global__ void scale(float *values, int n, float factor) {
    if (global_x() < static_cast<size_t>(n)) values[global_x()] *= factor;
}

extern "C" const void *scale_kernel() {
    return reinterpret_cast<const void *>(scale);
}
