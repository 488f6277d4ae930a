// Kernels bound by latency, arithmetic, registers or the set-up of each block.
#include "loop_styles.cuh"

namespace {

template <class Loop>
__global__ void gather(long long n, float *out, const float *table, const unsigned *random) {
    Loop::each(n, [&](auto i, auto count) { out[i] = table[random[i] & (count - 1)]; });
}

template <class Loop>
__global__ void arithmetic(long long n, float *out, const float *in) {
    Loop::each(n, [&](auto i, auto) {
        float x = in[i];
#pragma unroll
        for (int step = 0; step < 32; step++) x = fmaf(__cosf(x), 0.5F, fmaf(x, 0.25F, 0.125F));
        out[i] = x;
    });
}

// The work grows along the array, and varies between neighbours.
template <class Loop>
__global__ void uneven(long long n, unsigned *out, const unsigned *in) {
    const int sixteenths = 63 - __clzll(n) - 4;
    Loop::each(n, [&](auto i, auto) {
        unsigned x = in[i];
#pragma unroll 1
        for (unsigned left = x % 4 * static_cast<unsigned>(i >> sixteenths); left > 0; left--)
            x = x * 1664525 + 1013904223;
        out[i] = x;
    });
}

template <class Loop>
__global__ void registers(long long n, float *out, const float *in) {
    constexpr int size = 64;
    float state[size];
#pragma unroll
    for (int k = 0; k < size; k++)
        state[k] = in[k + threadIdx.z]; // z is 0, but keeps these out of uniform registers.
    Loop::each(n, [&](auto i, auto) {
        const float x = in[i];
        float sum = 0;
#pragma unroll
        for (float coefficient : state) sum = fmaf(sum, x, coefficient);
        out[i] = sum;
    });
}

// As many registers, but for each element rather than set up once.
template <class Loop>
__global__ void mixing(long long n, float *out, const float *in) {
    constexpr int size = 64;
    Loop::each(n, [&](auto i, auto) {
        float state[size], sum = 0;
#pragma unroll
        for (int k = 0; k < size; k++) state[k] = fmaf(in[i], 0.25F, static_cast<float>(k) / 256);
#pragma unroll 1
        for (int round = 0; round < 2; round++)
#pragma unroll
            for (int k = 0; k < size; k++) state[k] = fmaf(state[k], state[(k + 1) % size], 0.125F);
#pragma unroll
        for (float value : state) sum += value;
        out[i] = sum;
    });
}

template <class Loop>
__global__ void histogram(long long n, unsigned *counts, const unsigned char *in) {
    constexpr unsigned bins = 256;
    __shared__ unsigned local[bins];
    for (unsigned bin = threadIdx.x; bin < bins; bin += blockDim.x) local[bin] = 0;
    __syncthreads();
    Loop::each(n, [&](auto i, auto) { atomicAdd(&local[in[i]], 1); });
    __syncthreads();
    for (unsigned bin = threadIdx.x; bin < bins; bin += blockDim.x) atomicAdd(&counts[bin], local[bin]);
}

template <class Loop>
__global__ void lookup(long long n, float *out, const float *table, const unsigned *random) {
    constexpr unsigned entries = 2048;
    __shared__ float local[entries];
    for (unsigned entry = threadIdx.x; entry < entries; entry += blockDim.x) local[entry] = table[entry];
    __syncthreads();
    Loop::each(n, [&](auto i, auto) { out[i] = local[random[i] % entries]; });
}

} // namespace

void add_irregular_workloads(std::vector<Workload> &workloads) {
    workloads.insert(workloads.end(),
                     {WORKLOAD(gather), WORKLOAD(arithmetic), WORKLOAD(uneven), WORKLOAD(registers),
                      WORKLOAD(mixing), WORKLOAD(histogram), WORKLOAD(lookup)});
}
