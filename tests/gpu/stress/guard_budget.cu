/* It reads the whole card's free memory, so nothing else may use the GPU meanwhile. */
#include "either.cuh"
#include "fixtures.cuh"

namespace {

constexpr size_t BUFFERS = 100000, COUNT = 25;

long long free_memory() {
    size_t free_bytes = 0, total_bytes = 0;
    SUCCEEDS(cudaMemGetInfo(&free_bytes, &total_bytes));
    return static_cast<long long>(free_bytes);
}

/* Returns the bytes that the card lost. */
long long allocate_all(std::vector<int *> &buffers) {
    const long long before = free_memory();
    for (int *&p : buffers) ALLOC(&p, COUNT);
    return before - free_memory();
}

void free_all(std::vector<int *> &buffers) {
    for (int *&p : buffers) FREE(p);
}

} // namespace

GPU_TEST(many_small_buffers_fall_back_to_canaries_within_the_budget) {
    std::vector<int *> buffers(BUFFERS);
    const long long plain = allocate_all(buffers);
    free_all(buffers);
    EXPECT_SILENCE();

    gpu_test_enable("guard");
    const long long guarded = allocate_all(buffers);
    EXPECT_REPORT("guard-fallback", "", ANY_LINE);
    EXPECT_SILENCE();
    ck_assert_int_le(guarded, plain + (1LL << 30));

    LAUNCH(count_up<int>, 1, 32, buffers.front(), COUNT);
    const int launched = LINE_OF(LAUNCH(count_up<int>, 1, 32, buffers.back(), COUNT + 1));
    SYNC();
    EXPECT_REPORT("buffer-overflow", "100", ANY_LINE);
    EXPECT_CITED(launched);
    EXPECT_COUNTING(buffers.front(), COUNT, 0);
    free_all(buffers);
}
