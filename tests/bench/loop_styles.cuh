// CUCHK_FOR, CUCHK_FOR_2D and the loops that people write instead. Each gives its body the indices and then
// the counts, all in its own index type.
#ifndef CUCHK_BENCH_LOOP_STYLES_CUH
#define CUCHK_BENCH_LOOP_STYLES_CUH

#include "job.hpp"

struct CuchkLoop {
    template <class Body>
    static __device__ __forceinline__ void each(long long n, Body body) {
        CUCHK_FOR(i, n) body(i, n);
    }
    template <class Body>
    static __device__ __forceinline__ void each(long long width, long long height, Body body) {
        CUCHK_FOR_2D(x, y, width, height) body(x, y, width, height);
    }
};

// nvcc unrolls the loop if Step is signed, as after `int stride = ...`, but not for the unsigned
// `i += gridDim.x * blockDim.x`. Which is faster depends on the kernel.
template <class Index, class Step>
struct HandLoop {
    template <class Body>
    static __device__ __forceinline__ void each(Index n, Body body) {
        const Step step = Step(gridDim.x) * Step(blockDim.x);
        for (Index i = Step(blockIdx.x) * Step(blockDim.x) + Step(threadIdx.x); i < n; i += step) body(i, n);
    }
    template <class Body>
    static __device__ __forceinline__ void each(Index width, Index height, Body body) {
        const Step step = Step(gridDim.y) * Step(blockDim.y);
        for (Index y = Step(blockIdx.y) * Step(blockDim.y) + Step(threadIdx.y); y < height; y += step)
            each(width, [&](Index x, Index) { body(x, y, width, height); });
    }
};

template <class Function>
Workload make_workload(const char *name, Function ours, Function plain, Function unrolled, Function wide) {
    return {describe(name, ours), {describe(name, plain), describe(name, unrolled), describe(name, wide)}};
}

// One kernel template under every loop.
#define WORKLOAD(kernel)                                                                                     \
    make_workload(#kernel, kernel<CuchkLoop>, kernel<HandLoop<int, unsigned>>, kernel<HandLoop<int, int>>,   \
                  kernel<HandLoop<size_t, size_t>>)

#endif
