// Kernels bound by memory bandwidth. Some promise that their arrays do not overlap and some do not, as in
// real programs. Products are fused by hand, so that every loop gives the same bits.
#include "loop_styles.cuh"

namespace {

template <class Loop>
__global__ void scale_u8(long long n, unsigned char *__restrict__ out, const unsigned char *__restrict__ in) {
    Loop::each(n, [&](auto i, auto) { out[i] = in[i] * 3 / 4; });
}

template <class Loop>
__global__ void scale_f32(long long n, float *__restrict__ out, const float *__restrict__ in) {
    Loop::each(n, [&](auto i, auto) { out[i] = 1.5F * in[i]; });
}

template <class Loop>
__global__ void saxpy(long long n, float *y, const float *x) {
    Loop::each(n, [&](auto i, auto) { y[i] = fmaf(1.5F, x[i], y[i]); });
}

template <class Loop>
__global__ void triad_f64(long long n, double *out, const double *a, const double *b) {
    Loop::each(n, [&](auto i, auto) { out[i] = fma(1.5, a[i], b[i]); });
}

template <class Loop>
__global__ void iota(long long n, unsigned *out) {
    Loop::each(n, [&](auto i, auto) { out[i] = static_cast<unsigned>(i); });
}

template <class Loop>
__global__ void stencil(long long n, float *__restrict__ out, const float *__restrict__ in) {
    Loop::each(n, [&](auto i, auto count) {
        if (i >= 2 && i + 2 < count) out[i] = in[i - 2] + in[i - 1] + in[i] + in[i + 1] + in[i + 2];
    });
}

template <class Loop>
__global__ void reduction(long long n, unsigned *total, const unsigned *in) {
    unsigned sum = 0;
    Loop::each(n, [&](auto i, auto) { sum += in[i]; });
    sum = cuchk_block_sum(sum);
    if (threadIdx.x == 0) cuchk_atomic_add(total, sum);
}

} // namespace

void add_streaming_workloads(std::vector<Workload> &workloads) {
    workloads.insert(workloads.end(),
                     {WORKLOAD(scale_u8), WORKLOAD(scale_f32), WORKLOAD(saxpy), WORKLOAD(triad_f64),
                      WORKLOAD(iota), WORKLOAD(stencil), WORKLOAD(reduction)});
}
