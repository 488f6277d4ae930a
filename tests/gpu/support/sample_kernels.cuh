/* Plain CUDA kernels that many tests need. They are templates so that a file gets only those it uses. */
#ifndef CUCHK_TESTS_SAMPLE_KERNELS_CUH
#define CUCHK_TESTS_SAMPLE_KERNELS_CUH

#include <cstddef>

static __device__ inline size_t global_x() {
    return size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

/* out[i] = i, for any 1-D shape. */
template <class T>
static __global__ void count_up(T *out, size_t n) {
    for (size_t i = global_x(); i < n; i += size_t{gridDim.x} * blockDim.x) out[i] = static_cast<T>(i);
}

/* Adds 1 to each element, for any 1-D shape. */
template <class T>
static __global__ void increment(T *values, size_t n) {
    for (size_t i = global_x(); i < n; i += size_t{gridDim.x} * blockDim.x) values[i] += 1;
}

template <class T>
static __global__ void store_at(T *base, ptrdiff_t index) {
    base[index] = 1;
}

/* Takes a pointer without using it, so that a bad one does not cost the context. */
template <class T>
static __global__ void look_away(T * /*unused*/) {}

enum { LIVE_DOUBLES = 40 };

/* Keeps more than 64 registers alive, so that 1024 threads do not fit. */
static __device__ __forceinline__ void churn(double *total, int rounds) {
    double state[LIVE_DOUBLES];
#pragma unroll
    for (int i = 0; i < LIVE_DOUBLES; i++) state[i] = threadIdx.x + i;
#pragma unroll 1
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (int i = 0; i < LIVE_DOUBLES; i++) state[i] = fma(state[i], 0.25, state[(i + 7) % LIVE_DOUBLES]);
    }
    double sum = 0;
#pragma unroll
    for (double value : state) sum += value;
    if (threadIdx.x == 0) *total = sum;
}

template <class T>
static __global__ void register_hog(T *total, int rounds) {
    churn(total, rounds);
}

/* Writes all of its dynamic shared memory, then stores the last word's index. */
template <class T>
static __global__ void use_shared(T *last, size_t words) {
    extern __shared__ unsigned dynamic_words[];
    for (size_t i = threadIdx.x; i < words; i += blockDim.x) dynamic_words[i] = static_cast<unsigned>(i);
    __syncthreads();
    if (threadIdx.x == 0) *last = dynamic_words[words - 1];
}

static __device__ inline unsigned long long nanoseconds_now() {
    unsigned long long now = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

/* Keeps its stream busy long enough for a call that fails to wait to be caught, then sets two places. */
template <class T>
static __global__ void store_late(T *first, T *second) {
    const unsigned long long until = nanoseconds_now() + 20'000'000;
    while (nanoseconds_now() < until) {
    }
    *first = 1;
    __threadfence_system();
    *second = 1;
}

#endif
