/* How a program that uses the macros ends, under each option. The `mixed` build links cuchk::auto too. */
#include "sample_kernels.cuh"
#include "scenario.h"

#include <cstdio>
#include <cuchk.h>

SCENARIO(error_then_more) {
    std::puts("before");
    CUCHK_LAUNCH(look_away<int>, cuchk_exact(1, 4000), nullptr); // cited
    std::puts("after");
}

SCENARIO(warning_then_more) {
    int *p = nullptr;
    for (int i = 0; i < 3; i++) {
        CUCHK_ALLOC(&p, 10 * sizeof(int)); // cited
        CUCHK_FREE(p);
    }
    std::puts("after");
}

SCENARIO(first_allocation) {
    int *p = nullptr;
    CUCHK_ALLOC(&p, 1); // cited
    CUCHK_FREE(p);
}

SCENARIO(raw_failure_under_a_macro) {
    CUCHK(cudaSetDevice(88)); // cited
}

SCENARIO(recovery_is_quiet) {
    void *p = nullptr;
    REQUIRE(CUCHK_TRY(cudaMalloc(&p, size_t{1} << 44)) == cudaErrorMemoryAllocation);
    REQUIRE(CUCHK_TRY(CUCHK_LAUNCH(look_away<int>, cuchk_exact(0, 1), nullptr)) != cudaSuccess);
    CUCHK_SYNC();
}

SCENARIO(raw_failure_left_at_exit) {
    CUCHK_SYNC();
    look_away<int><<<1, 4000>>>(nullptr);
}

SCENARIO(raw_failure_then_a_macro) {
    look_away<int><<<1, 4000>>>(nullptr); // cited
    CUCHK_SYNC();
}

SCENARIO(plain_free_of_cuchk_memory) {
    for (int i = 0; i < 2; i++) {
        int *p = nullptr;
        CUCHK_ALLOC(&p, 100);
        cudaFree(p);
        CUCHK_SYNC();
    }
    std::puts("after");
}

SCENARIO(exit_during_a_capture) {
    cudaStream_t stream = nullptr;
    CUCHK(cudaStreamCreate(&stream));
    CUCHK_LAUNCH(look_away<int>, cuchk_exact(1, 32), nullptr);
    CUCHK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CUCHK_LAUNCH(look_away<int>, cuchk_stream(cuchk_exact(1, 32), stream), nullptr);
}

SCENARIO(memory_of_another_device) {
    int *p = nullptr;
    CUCHK_ALLOC(&p, 1); // cited
    CUCHK(cudaSetDevice(1));
    CUCHK_LAUNCH(store_at<int>, cuchk_exact(1, 1), p, 0); // cited
    CUCHK_SYNC();
}
