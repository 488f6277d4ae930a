/* Shadow memory when the program wants all of the GPU's. */
#include "races.cuh"

#include <cuchk.h>

namespace {

constexpr size_t MEBIBYTE = size_t{1} << 20;

size_t free_bytes() {
    size_t bytes = 0, total = 0;
    SUCCEEDS(cudaMemGetInfo(&bytes, &total));
    return bytes;
}

/* Every other word, so that each needs a cell of its own. */
__global__ void fill_sparsely(int *values) {
    values[size_t{2} * global_thread()] = 1;
}

__global__ void read_one(int *out, const int *values) {
    *out = values[0];
}

__global__ void sum_with_helpers(int *total, const int *values, size_t count) {
    const int sum = cuchk_block_sum(CUCHK_AT(values, global_thread(), count));
    if (threadIdx.x == 0) atomicAdd(total, sum);
}

} // namespace

GPU_TEST(helpers_and_assertions_do_not_make_an_input_need_shadow_memory) {
    constexpr size_t bytes = 256 * MEBIBYTE, count = bytes / sizeof(int);
    const Buffer<int> values(count), total(1, 0);
    SUCCEEDS(cudaMemset(values.data, 0, bytes));
    const size_t before = free_bytes();
    sum_with_helpers<<<count / 256, 256>>>(total.data, values.data, count);
    EXPECT_ALL(total.data, 1, 0);
    ck_assert_uint_lt(before - free_bytes(), bytes / 2);
    EXPECT_SILENCE();
}

GPU_TEST(shadow_memory_gives_way_to_the_program) {
    constexpr size_t bytes = 256 * MEBIBYTE, threads = bytes / sizeof(int) / 2;
    const Buffer<int> values(bytes / sizeof(int)), out(1);
    const size_t before = free_bytes();
    read_one<<<1, 1>>>(out.data, values.data);
    WAIT();
    ck_assert_uint_lt(before - free_bytes(), bytes / 2);

    fill_sparsely<<<threads / 256, 256>>>(values.data);
    WAIT();
    ck_assert_uint_gt(before - free_bytes(), 2 * bytes);
    EXPECT_SILENCE();

    const Buffer<char> rest(before - bytes);
    fill_sparsely<<<threads / 256, 256>>>(values.data);
    EXPECT_ALL(values.data + 2 * (threads - 1), 1, 1);
    EXPECT_REPORT("unchecked-kernel", "`fill_sparsely`; only a part of the global memory", ANY_LINE);
}
