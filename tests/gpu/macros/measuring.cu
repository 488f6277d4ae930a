/* The timer and CUCHK_EXPECT_CLOSE. */
#include "fixtures.cuh"

#include <cmath>
#include <cuchk.h>

GPU_TEST(stopping_a_timer_waits_for_the_timed_work) {
    cudaStream_t stream = gpu_test_stream();
    int *flags = nullptr;
    cuchk_timer timer;
    SUCCEEDS(CUCHK_ALLOC_PINNED(&flags, 2));
    for (int use = 0; use < 2; use++) {
        float milliseconds = NAN;
        flags[1] = 0;
        SUCCEEDS(CUCHK_TIMER_START(&timer, stream));
        SUCCEEDS(CUCHK_LAUNCH(store_late<int>, cuchk_stream(cuchk_exact(1, 1), stream), flags, flags + 1));
        SUCCEEDS(CUCHK_TIMER_STOP(&timer, &milliseconds));
        ck_assert_int_eq(flags[1], 1);
        ck_assert_float_gt(milliseconds, 0);
    }
    SUCCEEDS(CUCHK_FREE(flags));
}

GPU_TEST(a_timer_that_is_not_running_gives_nan) {
    cuchk_timer timer;
    float milliseconds = 0;
    SUCCEEDS(CUCHK_TIMER_START(&timer, nullptr));
    SUCCEEDS(CUCHK_TIMER_STOP(&timer, &milliseconds));
    FAILS(CUCHK_TIMER_STOP(&timer, &milliseconds));
    EXPECT_REPORT_ABOVE(".*", "");
    ck_assert_float_nan(milliseconds);
}

GPU_TEST(close_arrays_may_differ_in_place_and_type) {
    constexpr size_t n = 2000003;
    std::vector<double> want(n);
    for (size_t i = 0; i < n; i++) want[i] = static_cast<double>(i);
    float *floats = nullptr;
    int *integers = nullptr;
    SUCCEEDS(CUCHK_ALLOC(&floats, n));
    SUCCEEDS(CUCHK_ALLOC_MANAGED(&integers, n));
    SUCCEEDS(CUCHK_LAUNCH(count_up<float>, cuchk_strided(n), floats, n));
    SUCCEEDS(CUCHK_LAUNCH(count_up<int>, cuchk_strided(n), integers, n));
    SUCCEEDS(CUCHK_EXPECT_CLOSE(integers, want.data(), n, 0, 0));
    SUCCEEDS(CUCHK_EXPECT_CLOSE(floats, integers, n, 0, 0));

    want[n - 2] += 0.5;
    FAILS(CUCHK_EXPECT_CLOSE(floats, want.data(), n, 1e-8, 0.25));
    ck_assert_int_eq(EXPECT_REPORT_ABOVE("not-close", "2000001; 2000003")->status, cudaErrorUnknown);
    SUCCEEDS(CUCHK_EXPECT_CLOSE(floats, want.data(), n, 0, 0.5));
    SUCCEEDS(CUCHK_EXPECT_CLOSE(floats, want.data(), n, 1e-6, 0));
    FAILS(CUCHK_EXPECT_CLOSE(floats + 1, want.data(), n, 1, 1));
    EXPECT_REPORT_ABOVE("copy-overflow", "");
    SUCCEEDS(CUCHK_FREE(floats));
    SUCCEEDS(CUCHK_FREE(integers));
}

GPU_TEST(nan_is_never_close_and_infinity_only_to_itself) {
    const float special[] = {INFINITY, -INFINITY, 1, NAN};
    float *p = nullptr;
    SUCCEEDS(CUCHK_ALLOC(&p, 4));
    SUCCEEDS(CUCHK_COPY(p, special, 4));
    SUCCEEDS(CUCHK_EXPECT_CLOSE(p, special, 3, 0, 0));
    FAILS(CUCHK_EXPECT_CLOSE(p + 3, special + 3, 1, 1e30, 1e30));
    EXPECT_REPORT_ABOVE("not-close", "nan");
    FAILS(CUCHK_EXPECT_CLOSE(p, special + 1, 1, 1, 1));
    EXPECT_REPORT_ABOVE("not-close", "inf");
    FAILS(CUCHK_EXPECT_CLOSE(p + 2, special, 1, 1, 1));
    EXPECT_REPORT_ABOVE("not-close", "inf");
    SUCCEEDS(CUCHK_FREE(p));
}

GPU_TEST(a_comparison_waits_for_every_stream) {
    const int want[] = {1, 1};
    int *p = nullptr;
    cudaStream_t stream = nullptr;
    SUCCEEDS(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    SUCCEEDS(CUCHK_ALLOC_ZEROED(&p, 2));
    SUCCEEDS(CUCHK_LAUNCH(store_late<int>, cuchk_stream(cuchk_exact(1, 1), stream), p, p + 1));
    SUCCEEDS(CUCHK_EXPECT_CLOSE(p, want, 2, 0, 0));
    SUCCEEDS(CUCHK_FREE(p));
    SUCCEEDS(cudaStreamDestroy(stream));
}
