/* Built with a per-thread default stream, which the precompiled library must learn from the call site. */
#include "fixtures.cuh"

#include <cuchk.h>

#ifndef CUDA_API_PER_THREAD_DEFAULT_STREAM
#error "build this file with a per-thread default stream"
#endif

namespace {
constexpr size_t COUNT = 900;
}

/* The legacy stream cannot be captured, and could not be used meanwhile. */
GPU_TEST(stream_zero_is_the_threads_own) {
    int *p = nullptr;
    SUCCEEDS(CUCHK_ALLOC_ZEROED(&p, 2 * COUNT));
    SUCCEEDS(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    CUCHK_FILL_ASYNC(p, 6, COUNT, nullptr);
    CUCHK_LAUNCH(increment<int>, cuchk_strided(COUNT), p, COUNT);
    CUCHK_COPY_ASYNC(p + COUNT, p, COUNT, nullptr);
    replay_capture(cudaStreamPerThread, 1);
    EXPECT_ALL(p, 2 * COUNT, 7);
    SUCCEEDS(CUCHK_FREE(p));
}

/* The legacy stream would wait for the gate. */
GPU_TEST(waiting_calls_wait_for_this_thread_alone) {
    int *p = nullptr, host[COUNT] = {};
    SUCCEEDS(CUCHK_ALLOC(&p, COUNT));
    const auto work = [&](int value) {
        SUCCEEDS(CUCHK_FILL(p, value, COUNT));
        SUCCEEDS(CUCHK_LAUNCH(increment<int>, cuchk_strided(COUNT), p, COUNT));
        SUCCEEDS(CUCHK_SYNC_STREAM(nullptr));
        SUCCEEDS(CUCHK_COPY(host, p, COUNT));
    };
    work(1);
    Gate *gate = close_gate(gpu_test_stream());
    work(8);
    ck_assert(open_gate(gate));
    EXPECT_ALL(host, COUNT, 9);
    SUCCEEDS(CUCHK_FREE(p));
}
