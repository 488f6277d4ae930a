/* Sizes are named, since a report repeats the call's text and a literal would always be found in it. */
#include "fixtures.cuh"

#include <cuchk.h>

namespace {
constexpr size_t SIZE = 2750, OFFSET = 2000, LENGTH = 790, EXCESS = OFFSET + LENGTH - SIZE;
char host_bytes[2 * SIZE];
} // namespace

__device__ char device_name[24];

GPU_TEST(a_copy_past_the_end_gives_the_numbers_and_copies_nothing) {
    char *p = nullptr;
    const int allocated = LINE_OF(CUCHK_ALLOC(&p, SIZE));
    SUCCEEDS(CUCHK_FILL(p, 5, SIZE));
    FAILS(CUCHK_COPY(p + OFFSET, host_bytes, LENGTH));
    ck_assert_int_eq(EXPECT_REPORT_ABOVE("copy-overflow", "")->exit_code, 70);
    EXPECT_CITED(allocated);
    for (size_t number : {SIZE, OFFSET, LENGTH, EXCESS}) EXPECT_NUMBER(number);
    EXPECT_ALL(p, SIZE, 5);
    SUCCEEDS(CUCHK_COPY(p + OFFSET, host_bytes, LENGTH - EXCESS));
    SUCCEEDS(CUCHK_FREE(p));
}

GPU_TEST(one_byte_too_many_is_caught_on_every_path) {
    char *p = nullptr, *pinned = nullptr, *managed = nullptr, *plain = nullptr;
    SUCCEEDS(CUCHK_ALLOC_ZEROED(&p, SIZE));
    SUCCEEDS(CUCHK_ALLOC_PINNED(&pinned, SIZE));
    SUCCEEDS(CUCHK_ALLOC_MANAGED(&managed, SIZE));
    SUCCEEDS(cudaMalloc(&plain, SIZE));
    FAILS(CUCHK_COPY(host_bytes, p, SIZE + 1));
    EXPECT_REPORT_ABOVE("copy-overflow", "2750; 2751");
    FAILS(CUCHK_COPY_ASYNC(p, host_bytes, SIZE + 1, gpu_test_stream()));
    EXPECT_REPORT_ABOVE("copy-overflow", "2750; 2751");
    FAILS(CUCHK_COPY(pinned, host_bytes, SIZE + 1));
    EXPECT_REPORT_ABOVE("copy-overflow", "2750; 2751");
    FAILS(CUCHK_COPY(managed, host_bytes, SIZE + 1));
    EXPECT_REPORT_ABOVE("copy-overflow", "2750; 2751");
    FAILS(CUCHK_COPY(plain, host_bytes, SIZE + 1));
    EXPECT_REPORT_ABOVE("copy-overflow", "2750; 2751");
    FAILS(CUCHK_FILL(p, 1, SIZE + 1));
    EXPECT_REPORT_ABOVE("copy-overflow", "2750; 2751");
    FAILS(cuchk_copy(p, host_bytes, SIZE + 1, CUCHK_HERE));
    EXPECT_REPORT_ABOVE("copy-overflow", "2750; 2751");
    for (char *buffer : {p, pinned, managed, plain}) SUCCEEDS(CUCHK_FREE(buffer));
}

GPU_TEST(a_host_array_that_is_too_short_is_caught) {
    char *p = nullptr;
    char too_short[48];
    SUCCEEDS(CUCHK_ALLOC_ZEROED(&p, SIZE));
    FAILS(CUCHK_COPY(too_short, p, LENGTH));
    EXPECT_REPORT_ABOVE("copy-overflow", "48; 790");
    SUCCEEDS(CUCHK_FREE(p));
}

GPU_TEST(a_null_side_is_named) {
    char *p = nullptr, *never_allocated = nullptr;
    SUCCEEDS(CUCHK_ALLOC_ZEROED(&p, SIZE));
    FAILS(CUCHK_COPY(never_allocated, p, SIZE));
    EXPECT_REPORT_ABOVE("null-pointer", "");
    FAILS(CUCHK_COPY(p, never_allocated, SIZE));
    EXPECT_REPORT_ABOVE("null-pointer", "");
    FAILS(CUCHK_FILL(never_allocated, 1, SIZE));
    EXPECT_REPORT_ABOVE("null-pointer", "");
    FAILS(cuchk_alloc(nullptr, SIZE, CUCHK_HERE));
    EXPECT_REPORT_ABOVE("null-pointer", "");
    SUCCEEDS(CUCHK_FREE(p));
}

GPU_TEST(two_dimensional_mistakes) {
    constexpr size_t width = 70, height = 9;
    static float image[height + 1][width];
    float *p = nullptr;
    size_t pitch = 0;
    const int allocated = LINE_OF(CUCHK_ALLOC_2D(&p, &pitch, width, height));
    FAILS(CUCHK_COPY_2D(p, pitch, image, width, width, height));
    EXPECT_REPORT_ABOVE("bad-pitch", "70; 280");
    FAILS(CUCHK_COPY_2D(p, pitch, image, sizeof image[0], width, height + 1));
    EXPECT_REPORT_ABOVE("copy-overflow", "");
    EXPECT_CITED(allocated);
    SUCCEEDS(CUCHK_COPY_2D(p, pitch, image, sizeof image[0], width, height));
    SUCCEEDS(CUCHK_FREE(p));
}

GPU_TEST(symbol_mistakes) {
    static char on_the_host[24];
    FAILS(CUCHK_COPY_TO_SYMBOL(on_the_host, host_bytes, 1));
    EXPECT_REPORT_ABOVE("bad-symbol", "__device__|__constant__");
    FAILS(CUCHK_COPY(device_name, host_bytes, 1));
    EXPECT_REPORT_ABOVE("bad-symbol", "CUCHK_COPY_TO_SYMBOL");
    FAILS(CUCHK_COPY_TO_SYMBOL(device_name, host_bytes, EXCESS));
    EXPECT_REPORT_ABOVE("copy-overflow", "24; 40");
    FAILS(CUCHK_COPY_FROM_SYMBOL(host_bytes, device_name, EXCESS));
    EXPECT_REPORT_ABOVE("copy-overflow", "24; 40");
}

GPU_TEST(a_size_that_wraps_allocates_nothing) {
    const int negative = -4100;
    const size_t wraps_to_eight = (size_t{1} << 61) + 1, big = size_t{1} << 33;
    double not_null = 0, *p = &not_null;
    size_t pitch = 0;
    FAILS(CUCHK_ALLOC(&p, negative));
    EXPECT_REPORT_ABOVE("size-overflow", "-4100");
    ck_assert_ptr_null(p);
    FAILS(CUCHK_ALLOC(&p, wraps_to_eight));
    EXPECT_REPORT_ABOVE("size-overflow", "2305843009213693953");
    FAILS(CUCHK_ALLOC_2D(&p, &pitch, big, big));
    EXPECT_REPORT_ABOVE("size-overflow", "");
    SUCCEEDS(CUCHK_ALLOC(&p, 1));
    FAILS(CUCHK_FILL(p, 1, wraps_to_eight));
    EXPECT_REPORT_ABOVE("size-overflow", "");
    SUCCEEDS(CUCHK_FREE(p));
}

GPU_TEST(running_out_of_memory_names_the_largest_holder) {
    size_t free_bytes = 0, total_bytes = 0;
    char *held = nullptr, *p = host_bytes;
    SUCCEEDS(cudaMemGetInfo(&free_bytes, &total_bytes));
    const int holder = LINE_OF(CUCHK_ALLOC(&held, size_t{64} << 20));
    FAILS(CUCHK_ALLOC(&p, 2 * total_bytes));
    ck_assert_int_eq(EXPECT_REPORT_ABOVE("out-of-memory", "")->status, cudaErrorMemoryAllocation);
    EXPECT_CITED(holder);
    ck_assert_ptr_null(p);
    SUCCEEDS(CUCHK_FREE(held));
}

GPU_TEST(a_second_free_cites_the_first) {
    char *p = nullptr;
    const int allocated = LINE_OF(CUCHK_ALLOC(&p, SIZE));
    char *alias = p;
    const int freed = LINE_OF(CUCHK_FREE(p));
    FAILS(CUCHK_FREE(alias));
    EXPECT_REPORT_ABOVE("double-free", "2750");
    EXPECT_CITED(allocated);
    EXPECT_CITED(freed);
}

GPU_TEST(only_the_start_of_a_cuda_allocation_can_be_freed) {
    char *p = nullptr, *on_the_host = host_bytes;
    const int allocated = LINE_OF(CUCHK_ALLOC_ZEROED(&p, SIZE));
    char *advanced = p + OFFSET;
    FAILS(CUCHK_FREE(advanced));
    EXPECT_REPORT_ABOVE("invalid-free", "2750; 2000");
    EXPECT_CITED(allocated);
    FAILS(CUCHK_FREE(on_the_host));
    EXPECT_REPORT_ABOVE("invalid-free", "");
    EXPECT_ALL(p, SIZE, 0);
    SUCCEEDS(CUCHK_FREE(p));
}

GPU_TEST(a_count_in_bytes_warns_once_and_goes_ahead) {
    float *p = nullptr;
    for (int i = 0; i < 3; i++) {
        SUCCEEDS(CUCHK_ALLOC(&p, SIZE * sizeof(float)));
        if (i == 0) EXPECT_REPORT_ABOVE("count-is-bytes", "warning");
        ck_assert_ptr_nonnull(p);
        SUCCEEDS(CUCHK_FREE(p));
    }
    SUCCEEDS(CUCHK_ALLOC(&p, sizeof *p * SIZE));
    EXPECT_REPORT_ABOVE("count-is-bytes", "");
    SUCCEEDS(CUCHK_FREE(p));
}

GPU_TEST(dividing_by_sizeof_is_a_proper_count) {
    const float values[] = {0, 1, 2};
    float *p = nullptr;
    SUCCEEDS(CUCHK_ALLOC(&p, sizeof values / sizeof *values));
    SUCCEEDS(CUCHK_COPY(p, values, sizeof(values) / sizeof(values[0])));
    EXPECT_COUNTING(p, 3, 0);
    SUCCEEDS(CUCHK_FREE(p));
}
