#include "launch_loop.hpp"

static __global__ void add(int n, float *out, const float *a, const float *b) {
    const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
    if (i < n) out[i] = a[i] + b[i];
}

void LAUNCH_BATCH(float *out, const float *a, const float *b) {
    for (int call = 0; call < calls_per_batch; call++) add<<<1, launch_threads>>>(launch_threads, out, a, b);
}
