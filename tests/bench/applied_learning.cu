// Kernels from machine learning.
#include "applied.hpp"
#include "loop_styles.cuh"

#include <cuda_fp16.h>

namespace {

// Weights of 4 bits, with a scale for each group.
template <class Loop>
__global__ void dequantize(long long n, __half *__restrict__ out, const unsigned char *__restrict__ packed,
                           const float *__restrict__ scales) {
    constexpr int group = 64;
    Loop::each(n, [&](auto i, auto) {
        const int level = packed[i / 2] >> (i % 2 * 4) & 15;
        out[i] = __float2half(static_cast<float>(level - 8) * scales[i / group]);
    });
}

// The first word of Philox-4x32-10.
__device__ unsigned philox(unsigned counter) {
    constexpr unsigned first = 0xd2511f53, second = 0xcd9e8d57;
    uint4 state = make_uint4(counter, 0, 0, 0);
    uint2 key = make_uint2(1, 2);
#pragma unroll
    for (int round = 0; round < 10; round++) {
        state = make_uint4(__umulhi(second, state.z) ^ state.y ^ key.x, second * state.z,
                           __umulhi(first, state.x) ^ state.w ^ key.y, first * state.x);
        key = make_uint2(key.x + 0x9e3779b9, key.y + 0xbb67ae85);
    }
    return state.x;
}

template <class Loop>
__global__ void dropout(long long n, float *out, const float *in, const float *residual) {
    Loop::each(n, [&](auto i, auto) {
        const bool kept = philox(static_cast<unsigned>(i)) >= ~0U / 10;
        out[i] = fmaf(in[i], kept ? 1 / 0.9F : 0, residual[i]);
    });
}

// The assignment step of k-means, for points in a plane.
template <class Loop>
__global__ void nearest_mean(long long n, unsigned char *labels, const float *points, const float *means) {
    constexpr unsigned clusters = 24;
    __shared__ float2 local[clusters];
    for (unsigned k = threadIdx.x; k < clusters; k += blockDim.x)
        local[k] = make_float2(means[2 * k], means[2 * k + 1]);
    __syncthreads();
    Loop::each(n, [&](auto i, auto) {
        const float x = points[2 * i], y = points[2 * i + 1];
        float least = INFINITY;
        unsigned nearest = 0;
        for (unsigned k = 0; k < clusters; k++) {
            const float dx = x - local[k].x, dy = y - local[k].y, squared = fmaf(dx, dx, dy * dy);
            if (squared < least) {
                least = squared;
                nearest = k;
            }
        }
        labels[i] = static_cast<unsigned char>(nearest);
    });
}

// Boosted trees over two features. Each is a heap with its root at 1, whose leaves hold scores.
template <class Loop>
__global__ void forest(long long n, float *scores, const float *samples, const float *nodes,
                       const unsigned char *features) {
    constexpr unsigned trees = 4, leaves = 64;
    Loop::each(n, [&](auto i, auto) {
        const float first = samples[2 * i], second = samples[2 * i + 1];
        float score = 0;
        for (unsigned base = 0; base < trees * 2 * leaves; base += 2 * leaves) {
            unsigned node = 1;
            while (node < leaves) {
                const float value = features[base + node] % 2 == 0 ? first : second;
                node = 2 * node + (value > nodes[base + node] ? 1 : 0);
            }
            score += nodes[base + node];
        }
        scores[i] = score;
    });
}

// A product of two thin matrices, as in a recommender.
template <class Loop>
__global__ void low_rank_2d(long long columns, long long rows, float *out, const float *left,
                            const float *right) {
    constexpr int rank = 16;
    Loop::each(columns, rows, [&](auto x, auto y, auto width, auto) {
        float sum = 0;
        for (int k = 0; k < rank; k++) sum = fmaf(left[y * rank + k], right[k * width + x], sum);
        out[y * width + x] = sum;
    });
}

} // namespace

void add_applied_learning(std::vector<Workload> &workloads) {
    workloads.insert(workloads.end(), {WORKLOAD(dequantize), WORKLOAD(dropout), WORKLOAD(nearest_mean),
                                       WORKLOAD(forest), WORKLOAD(low_rank_2d)});
}
