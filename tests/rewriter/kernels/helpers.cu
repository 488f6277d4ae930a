/* Kernels that copy an array, with cuchk's assertions and helpers. They are never run. */
#include <cuchk.h>

extern "C" __global__ void with_assertion(int *out, const int *in, int n) {
    CUCHK_ASSERT(n > 0);
    out[threadIdx.x] = in[threadIdx.x];
}

extern "C" __global__ void with_block_sum(int *out, const int *in) {
    out[threadIdx.x] = cuchk_block_sum(in[threadIdx.x]);
}
