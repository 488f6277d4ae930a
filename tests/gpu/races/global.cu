/* Races in global memory, without flags. */
#include "races.cuh"

namespace {

constexpr int BLOCKS = 8, THREADS = 128, COUNT = BLOCKS * THREADS;

BLAME(relax, 4);
__global__ void relax(int *out, const int *in) {
    const int next = in[(global_thread() + THREADS) % COUNT];
    __syncthreads();
    out[global_thread()] = next + 1;
}

BLAME(add_plainly, 2);
__global__ void add_plainly(int *total) {
    if (threadIdx.x == 0) *total += 1;
}

BLAME(forget_block, 2);
__global__ void forget_block(int *out) {
    out[threadIdx.x] = static_cast<int>(blockIdx.x);
}

__device__ int counter;

/* The other blocks come late, when the first has long read what it cleared. */
BLAME(clear_in_first_block, 5);
__global__ void clear_in_first_block() {
    if (global_thread() == 0) counter = 0;
    __syncthreads();
    for (const long long start = clock64(); blockIdx.x > 0 && clock64() - start < 10000000;) continue;
    atomicAdd(&counter, 1);
}

BLAME(add_in_block_scope, 2);
__global__ void add_in_block_scope(int *total) {
    atomicAdd_block(total, 1);
}

BLAME(share_through_global, 3);
__global__ void share_through_global(int *out, int *scratch) {
    scratch[global_thread()] = static_cast<int>(threadIdx.x);
    out[global_thread()] = scratch[global_thread() ^ 64];
}

BLAME(scatter_through_table, 2);
__global__ void scatter_through_table(int *const *rows) {
    rows[blockIdx.x % 2][threadIdx.x] = static_cast<int>(blockIdx.x);
}

BLAME(read_through_table, 3);
__global__ void read_through_table(int *out, const int *const *rows) {
    const int next = rows[0][(global_thread() + THREADS) % COUNT];
    out[global_thread()] = next + 1;
}

BLAME(overlap_by_one, 2);
__global__ void overlap_by_one(double *out) {
    out[blockIdx.x * (THREADS - 1) + threadIdx.x] = threadIdx.x;
}

BLAME(race_in_last_blocks, 2);
__global__ void race_in_last_blocks(int *out) {
    out[min(global_thread(), gridDim.x * blockDim.x - blockDim.x - 1 + threadIdx.x)] =
        static_cast<int>(blockIdx.x);
}

__device__ void hold_back_block(unsigned block) {
    for (const long long start = clock64(); blockIdx.x == block && clock64() - start < 10000000;) continue;
}

/* The first block writes whole lines. The second starts at the last word of those. */
BLAME(overlap_late, 3);
__global__ void overlap_late(int *out) {
    hold_back_block(1);
    out[global_thread() - blockIdx.x] = static_cast<int>(blockIdx.x);
}

BLAME(overlap_early, 3);
__global__ void overlap_early(int *out) {
    hold_back_block(0);
    out[global_thread() - blockIdx.x] = static_cast<int>(blockIdx.x);
}

__global__ void write_own_word_twice(int *out) {
    out[global_thread()] = 1;
    __syncthreads();
    out[global_thread()] += 2;
}

} // namespace

GPU_TEST(threads_that_start_within_a_line_may_rewrite_their_own_words) {
    const Buffer<int> out(COUNT + 3);
    write_own_word_twice<<<BLOCKS, THREADS>>>(out.data + 3);
    EXPECT_ALL(out.data + 3, COUNT, 3);
    EXPECT_SILENCE();
}

GPU_TEST(a_single_word_races_with_an_earlier_whole_line) {
    const Buffer<int> out(COUNT);
    overlap_late<<<2, THREADS>>>(out.data);
    EXPECT_RACE(overlap_late, 0, "element 127 ");
}

GPU_TEST(a_whole_line_races_with_an_earlier_single_word) {
    const Buffer<int> out(COUNT);
    overlap_early<<<2, THREADS>>>(out.data);
    EXPECT_RACE(overlap_early, 0, "element 127 ");
}

GPU_TEST(two_arguments_race_only_if_they_are_one_buffer) {
    const Buffer<int> now(COUNT, 1), next(COUNT, 1);
    relax<<<BLOCKS, THREADS>>>(next.data, now.data);
    EXPECT_ALL(next.data, COUNT, 2);
    EXPECT_SILENCE();
    relax<<<BLOCKS, THREADS>>>(now.data, now.data);
    EXPECT_RACE(
        relax, -2,
        "writes element 0 of a buffer; of block \\(7,0,0\\) reads it; was allocated at; second buffer");
}

GPU_TEST(a_sum_across_blocks_without_an_atomic) {
    const Buffer<int> total(1, 0);
    add_plainly<<<BLOCKS, THREADS>>>(total.data);
    EXPECT_RACE(add_plainly, 0, "another block updates; atomicAdd");
}

GPU_TEST(blocks_that_write_the_same_elements) {
    const Buffer<int> out(THREADS);
    forget_block<<<2, THREADS>>>(out.data);
    EXPECT_RACE(forget_block, 0, "element 0; blockIdx");
}

GPU_TEST(a_barrier_does_not_carry_a_write_to_other_blocks) {
    clear_in_first_block<<<2, THREADS>>>();
    EXPECT_RACE(clear_in_first_block, -3,
                "counter\\[0\\] of `__device__ counter`; of block \\(0,0,0\\); cudaMemset");
}

GPU_TEST(an_atomic_whose_scope_is_too_narrow) {
    const Buffer<int> total(1, 0);
    add_in_block_scope<<<1, THREADS>>>(total.data);
    EXPECT_ALL(total.data, 1, THREADS);
    EXPECT_SILENCE();
    add_in_block_scope<<<2, THREADS>>>(total.data);
    EXPECT_RACE(add_in_block_scope, 0, "block scope");
}

GPU_TEST(a_block_needs_a_barrier_in_global_memory_too) {
    const Buffer<int> out(COUNT), scratch(COUNT, 0);
    share_through_global<<<BLOCKS, THREADS>>>(out.data, scratch.data);
    EXPECT_RACE(share_through_global, -1, "of the same block; put __syncthreads");
}

GPU_TEST(writes_through_pointers_from_memory) {
    const Buffer<int> first(THREADS), second(THREADS);
    const Buffer<int *> rows({first.data, second.data});
    scatter_through_table<<<2, THREADS>>>(rows.data);
    EXPECT_ALL(second.data, THREADS, 1);
    EXPECT_SILENCE();
    scatter_through_table<<<3, THREADS>>>(rows.data);
    EXPECT_RACE(scatter_through_table, 0, "another block writes");
}

GPU_TEST(reads_through_a_pointer_from_memory) {
    const Buffer<int> values(COUNT, 0);
    const Buffer<const int *> rows(1, values.data);
    read_through_table<<<BLOCKS, THREADS>>>(values.data, rows.data);
    EXPECT_RACE(read_through_table, -1, "second buffer");
}

GPU_TEST(tiles_that_overlap_by_one_element) {
    const Buffer<double> out(COUNT);
    overlap_by_one<<<BLOCKS, THREADS>>>(out.data);
    EXPECT_RACE(overlap_by_one, 0, "element 127 ");
}

GPU_TEST(every_block_of_a_large_grid_is_checked) {
    constexpr int blocks = 1 << 16;
    const Buffer<int> out(size_t{blocks} * THREADS);
    race_in_last_blocks<<<blocks, THREADS>>>(out.data);
    EXPECT_RACE(race_in_last_blocks, 0, "block \\(65535,0,0\\); block \\(65534,0,0\\)");
}
