/* The files here use plain CUDA only: cuchk reaches them through the linker. */
#ifndef CUCHK_TESTS_PLAIN_CUH
#define CUCHK_TESTS_PLAIN_CUH

#include "fixtures.cuh"

/* cuchk-auto leaves the last error as CUDA set it, so the test clears it before going on. */
#define EXPECT_MISTAKE_ABOVE(id, patterns) ((void)cudaGetLastError(), EXPECT_REPORT_ABOVE(id, patterns))

template <class T>
static T *zeroed(size_t n) {
    T *p = nullptr;
    SUCCEEDS(cudaMalloc(&p, n * sizeof(T)));
    SUCCEEDS(cudaMemset(p, 0, n * sizeof(T)));
    SUCCEEDS(cudaDeviceSynchronize());
    return p;
}

static inline cudaLaunchConfig_t launch_config(dim3 grid, dim3 block) {
    cudaLaunchConfig_t config{};
    config.gridDim = grid;
    config.blockDim = block;
    return config;
}

#endif
