#include "fixtures.cuh"

#include <cuchk.h>

namespace {

constexpr size_t COUNT = 5003;

/* Its first launch, and so all that cuchk asks CUDA about it, falls inside a capture. */
__global__ void first_met_in_capture(int *values, size_t n) {
    CUCHK_FOR(i, n) values[i] += 2;
}

} // namespace

GPU_TEST(a_whole_pipeline_can_be_captured) {
    int *result = nullptr, *scratch = nullptr;
    SUCCEEDS(CUCHK_ALLOC_PINNED(&result, COUNT));
    SUCCEEDS(CUCHK_FILL(result, 40, COUNT));
    cudaStream_t stream = begin_capture();
    SUCCEEDS(CUCHK_ALLOC_ASYNC(&scratch, COUNT, stream));
    SUCCEEDS(CUCHK_COPY_ASYNC(scratch, result, COUNT, stream));
    SUCCEEDS(CUCHK_LAUNCH(first_met_in_capture, cuchk_stream(cuchk_strided(COUNT), stream), scratch, COUNT));
    SUCCEEDS(CUCHK_COPY_ASYNC(result, scratch, COUNT, stream));
    SUCCEEDS(CUCHK_FREE_ASYNC(scratch, stream));
    replay_capture(stream, 3);
    EXPECT_ALL(result, COUNT, 46);
    SUCCEEDS(CUCHK_FREE(result));
}

GPU_TEST(the_sync_option_waits_except_during_capture) {
    int *flags = nullptr;
    SUCCEEDS(CUCHK_ALLOC_PINNED(&flags, 2));
    flags[0] = flags[1] = 0;
    gpu_test_enable("sync");
    SUCCEEDS(CUCHK_LAUNCH(store_late<int>, cuchk_exact(1, 1), flags, flags + 1));
    ck_assert_int_eq(flags[1], 1);
    cudaStream_t stream = begin_capture();
    SUCCEEDS(CUCHK_LAUNCH(increment<int>, cuchk_stream(cuchk_cover(2), stream), flags, 2));
    replay_capture(stream, 2);
    EXPECT_ALL(flags, 2, 3);
    SUCCEEDS(CUCHK_FREE(flags));
}

GPU_TEST(making_a_report_does_not_break_a_capture) {
    int *p = nullptr;
    SUCCEEDS(CUCHK_ALLOC_ZEROED(&p, COUNT));
    cudaStream_t stream = begin_capture();
    FAILS(CUCHK_LAUNCH(increment<int>, cuchk_stream(cuchk_exact(1, 2000), stream), p, COUNT));
    EXPECT_REPORT_ABOVE("block-too-large", "");
    FAILS(CUCHK_FILL_ASYNC(p, 9, COUNT + 1, stream));
    EXPECT_REPORT_ABOVE("copy-overflow", "");
    SUCCEEDS(CUCHK_LAUNCH(increment<int>, cuchk_stream(cuchk_cover(COUNT), stream), p, COUNT));
    replay_capture(stream, 1);
    EXPECT_ALL(p, COUNT, 1);
    SUCCEEDS(CUCHK_FREE(p));
}

GPU_TEST(what_a_capture_forbids_is_named) {
    int *p = nullptr, host = 0;
    SUCCEEDS(CUCHK_ALLOC_ZEROED(&p, 1));
    cudaStream_t stream = begin_capture();
    FAILS(CUCHK_SYNC_STREAM(stream));
    EXPECT_REPORT_ABOVE("capture-violation", "");
    end_broken_capture(stream);

    begin_capture();
    FAILS(CUCHK_COPY(&host, p, 1));
    EXPECT_REPORT_ABOVE("capture-violation", "");
    end_broken_capture(stream);

    begin_capture();
    FAILS(CUCHK_LAUNCH(increment<int>, cuchk_cover(1), p, 1));
    EXPECT_REPORT_ABOVE("capture-violation", "");
    end_broken_capture(stream);
    EXPECT_ALL(p, 1, 0);
    SUCCEEDS(CUCHK_FREE(p));
}
