/* While cuchk_tuned learns, each launch must still be exactly one run of the kernel. */
#include "fixtures.cuh"

#include <cuchk.h>

namespace {

/* `Tag` gives each test a kernel that the tuner has not met. */
template <int Tag>
__global__ void tally(int *visits, size_t n) {
    CUCHK_FOR(i, n) visits[i] += 1;
}

__global__ void tally_own(int *visits, size_t n, unsigned block) {
    if (global_x() < n && (block == 0 || block == blockDim.x)) visits[global_x()] += 1;
}

template <int Tag>
void launch_tuned(int times, int *visits, size_t n, cudaStream_t stream) {
    for (int i = 0; i < times; i++)
        SUCCEEDS(CUCHK_LAUNCH(tally<Tag>, cuchk_tuned(cuchk_stream(cuchk_strided(n), stream)), visits, n));
}

int *zeroed(size_t n) {
    int *p = nullptr;
    SUCCEEDS(CUCHK_ALLOC_ZEROED(&p, n));
    return p;
}

const size_t COUNTS[] = {1, 4099, 2000003};
constexpr size_t COUNT = 300007;

} // namespace

GPU_TEST_FOR_EACH(a_tuned_launch_runs_once, COUNTS) {
    const size_t n = COUNTS[round];
    int *visits = zeroed(n);
    for (int i = 0; i < 20; i++) {
        launch_tuned<0>(4, visits, n, nullptr);
        SUCCEEDS(CUCHK_SYNC());
    }
    EXPECT_ALL(visits, n, 80);
    SUCCEEDS(CUCHK_FREE(visits));
}

GPU_TEST(tuning_keeps_a_cover_whole_and_a_given_block) {
    int *visits = zeroed(COUNT);
    for (size_t i = 0; i < 40; i++) {
        /* Counts of one size class share what was learnt, but not a grid. */
        const size_t head = COUNT - 1500 * i;
        const cuchk_shape rest = cuchk_block_size(cuchk_cover(COUNT - head), 96);
        SUCCEEDS(CUCHK_LAUNCH(tally_own, cuchk_tuned(cuchk_cover(head)), visits, head, 0));
        SUCCEEDS(CUCHK_LAUNCH(tally_own, cuchk_tuned(rest), visits + head, COUNT - head, 96));
        SUCCEEDS(CUCHK_LAUNCH(tally_own, cuchk_tuned(cuchk_cover(COUNT)), visits, COUNT, 0));
        SUCCEEDS(CUCHK_SYNC());
    }
    EXPECT_ALL(visits, COUNT, 80);
    SUCCEEDS(CUCHK_FREE(visits));
}

GPU_TEST(tuning_never_waits) {
    int *visits = zeroed(COUNT);
    launch_tuned<1>(1, visits, COUNT, gpu_test_stream());
    Gate *gate = close_gate(gpu_test_stream());
    launch_tuned<1>(80, visits, COUNT, gpu_test_stream());
    ck_assert(open_gate(gate));
    EXPECT_ALL(visits, COUNT, 81);
    SUCCEEDS(CUCHK_FREE(visits));
}

GPU_TEST(tuning_can_be_captured_before_and_while_it_learns) {
    int *visits = zeroed(COUNT);
    for (int i = 0; i < 3; i++) {
        launch_tuned<2>(2, visits, COUNT, begin_capture());
        replay_capture(gpu_test_stream(), 3);
        launch_tuned<2>(5, visits, COUNT, gpu_test_stream());
    }
    EXPECT_ALL(visits, COUNT, 3 * (2 * 3 + 5));
    SUCCEEDS(CUCHK_FREE(visits));
}

GPU_TEST(tuning_survives_streams_that_come_and_go) {
    int *visits = zeroed(COUNT);
    for (int i = 0; i < 30; i++) {
        cudaStream_t stream = nullptr;
        SUCCEEDS(cudaStreamCreate(&stream));
        launch_tuned<3>(2, visits, COUNT, stream);
        SUCCEEDS(cudaStreamSynchronize(stream));
        SUCCEEDS(cudaStreamDestroy(stream));
    }
    EXPECT_ALL(visits, COUNT, 60);
    SUCCEEDS(CUCHK_FREE(visits));
}
