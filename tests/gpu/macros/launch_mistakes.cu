/* Launches that cannot run or look wrong. Where a report gives a fix, the test follows it. */
#include "fixtures.cuh"

#include <cuchk.h>

namespace {

constexpr int NONE = 0, FEW = 5, WIDE = 1500;

__global__ void idle() {}

__global__ void __launch_bounds__(192) bounded() {}

__global__ void __launch_bounds__(1024) capped_hog(double *total, int rounds) {
    churn(total, rounds);
}

__global__ void third_is_pointer(int /*unused*/, const float * /*unused*/, const float * /*unused*/) {}

__global__ void fixed_tile(float *out) {
    __shared__ float tile[200];
    tile[threadIdx.x % 200] = 1;
    __syncthreads();
    if (out) *out = tile[blockIdx.x % 200];
}

} // namespace

GPU_TEST(a_block_over_a_limit) {
    const dim3 square(40, 40), deep(1, 1, 65);
    const int over_bounds = 224;
    FAILS(CUCHK_LAUNCH(idle, cuchk_exact(1, square)));
    EXPECT_REPORT_ABOVE("block-too-large", "`idle; 1600; 1024");
    FAILS(CUCHK_LAUNCH(idle, cuchk_exact(1, deep)));
    EXPECT_REPORT_ABOVE("block-too-large", "65; 64");
    FAILS(CUCHK_LAUNCH(idle, cuchk_exact(128, WIDE)));
    EXPECT_REPORT_ABOVE("block-too-large", "1500; 1024; swap");
    SUCCEEDS(CUCHK_LAUNCH(idle, cuchk_exact(WIDE, 128)));
    FAILS(CUCHK_LAUNCH(idle, cuchk_block_size(cuchk_strided(99999), WIDE)));
    EXPECT_REPORT_ABOVE("block-too-large", "1500; 1024");
    FAILS(CUCHK_LAUNCH(bounded, cuchk_exact(1, over_bounds)));
    EXPECT_REPORT_ABOVE("block-too-large", "224; 192; __launch_bounds__");
    SUCCEEDS(CUCHK_LAUNCH(bounded, cuchk_exact(1, 192)));
}

GPU_TEST(a_grid_over_a_limit) {
    const dim3 deep(1, 1, 70000);
    const size_t wraps_to_one = (size_t{1} << 32) + 1, huge = size_t{1} << 50;
    FAILS(CUCHK_LAUNCH(idle, cuchk_exact(deep, 32)));
    EXPECT_REPORT_ABOVE("grid-too-large", "70000; 65535");
    FAILS(CUCHK_LAUNCH(idle, cuchk_exact(wraps_to_one, 32)));
    EXPECT_REPORT_ABOVE("grid-too-large", "4294967297; 2147483647");
    FAILS(CUCHK_LAUNCH(idle, cuchk_cover(huge)));
    EXPECT_REPORT_ABOVE("grid-too-large", "2147483647");
    cuchk_config config{};
    SUCCEEDS(CUCHK_RESOLVE(&config, idle, cuchk_strided(huge)));
    ck_assert_uint_gt(config.grid.x, 0);
}

GPU_TEST(a_zero_or_negative_number) {
    volatile int negative = -77;
    cuchk_config config{};
    FAILS(CUCHK_LAUNCH(idle, cuchk_exact(NONE, 64)));
    EXPECT_REPORT_ABOVE("empty-launch", "round|ceil");
    FAILS(CUCHK_LAUNCH(idle, cuchk_exact(FEW, NONE)));
    EXPECT_REPORT_ABOVE("empty-launch", "");
    FAILS(CUCHK_RESOLVE(&config, idle, cuchk_exact(dim3(FEW, NONE), 64)));
    EXPECT_REPORT_ABOVE("empty-launch", "");
    FAILS(CUCHK_LAUNCH(idle, cuchk_strided(negative)));
    EXPECT_REPORT_ABOVE("size-overflow|empty-launch", "-77");
    FAILS(CUCHK_LAUNCH(idle, cuchk_cover_2d(NONE, negative)));
    EXPECT_REPORT_ABOVE("size-overflow|empty-launch", "-77");
}

GPU_TEST(too_many_registers_and_its_three_fixes) {
    const cudaFuncAttributes hog = attributes_of(register_hog<double>);
    const int threads = 1024;
    ck_assert_int_lt(hog.maxThreadsPerBlock, threads);
    double *totals = nullptr;
    SUCCEEDS(CUCHK_ALLOC_ZEROED(&totals, 3));
    FAILS(CUCHK_LAUNCH(register_hog<double>, cuchk_exact(1, threads), totals, 0));
    const seen_report *report = EXPECT_REPORT_ABOVE("too-many-registers", "1024; 65536; __launch_bounds__");
    ck_assert_int_eq(report->status, cudaErrorLaunchOutOfResources);
    EXPECT_NUMBER(hog.numRegs);
    EXPECT_NUMBER(hog.maxThreadsPerBlock);
    EXPECT_ALL(totals, 3, 0);

    SUCCEEDS(CUCHK_LAUNCH(register_hog<double>, cuchk_exact(1, hog.maxThreadsPerBlock), totals, 0));
    SUCCEEDS(CUCHK_LAUNCH(register_hog<double>, cuchk_one_block(), totals + 1, 0));
    SUCCEEDS(CUCHK_LAUNCH(capped_hog, cuchk_exact(1, threads), totals + 2, 0));
    EXPECT_ALL(totals, 3, LIVE_DOUBLES * (LIVE_DOUBLES - 1) / 2.0);
    SUCCEEDS(CUCHK_FREE(totals));
}

GPU_TEST(shared_memory_over_the_opt_in_limit) {
    const size_t most = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    const size_t fixed = attributes_of(fixed_tile).sharedSizeBytes;
    const cuchk_shape block = cuchk_exact(1, 64);
    FAILS(CUCHK_LAUNCH(idle, cuchk_shared_bytes(block, most + 1)));
    EXPECT_REPORT_ABOVE("shared-too-large", "");
    EXPECT_NUMBER(most);
    EXPECT_NUMBER(most + 1);
    FAILS(CUCHK_LAUNCH(fixed_tile, cuchk_shared_bytes(block, most), nullptr));
    EXPECT_REPORT_ABOVE("shared-too-large", "");
    EXPECT_NUMBER(fixed);
    SUCCEEDS(CUCHK_LAUNCH(fixed_tile, cuchk_shared_bytes(block, most - fixed), nullptr));
    FAILS(CUCHK_LAUNCH(idle, cuchk_shared_per_thread(block, size_t{1} << 58)));
    EXPECT_REPORT_ABOVE("shared-too-large|size-overflow", "");
}

GPU_TEST(a_cooperative_grid_that_cannot_be_resident) {
    FAILS(CUCHK(cudaLaunchCooperativeKernel(reinterpret_cast<void *>(idle), 100000, 256, nullptr)));
    EXPECT_REPORT_ABOVE("cooperative-too-large", "");
}

GPU_TEST(a_host_pointer_warns_where_the_gpu_cannot_read_it) {
    const bool readable = device_attribute(cudaDevAttrPageableMemoryAccess);
    const std::vector<float> heap(100);
    const float stack[4] = {};
    SUCCEEDS(CUCHK_LAUNCH(third_is_pointer, cuchk_exact(1, 32), 0, nullptr, heap.data()));
    if (!readable) EXPECT_REPORT_ABOVE("host-pointer", "argument 3|third argument|3rd");
    SUCCEEDS(CUCHK_LAUNCH(look_away<const float>, cuchk_exact(1, 32), stack));
    if (!readable) EXPECT_REPORT_ABOVE("host-pointer", "");
}

UNGUARDED_GPU_TEST(a_freed_pointer_warns_even_if_it_was_good_before) {
    float *p = nullptr;
    const int allocated = LINE_OF(CUCHK_ALLOC(&p, WIDE));
    float *inside = p + FEW;
    SUCCEEDS(CUCHK_LAUNCH(look_away<float>, cuchk_exact(1, 32), inside));
    const int freed = LINE_OF(CUCHK_FREE(p));
    SUCCEEDS(CUCHK_LAUNCH(look_away<float>, cuchk_exact(1, 32), inside));
    EXPECT_REPORT_ABOVE("freed-pointer", "");
    EXPECT_CITED(allocated);
    EXPECT_CITED(freed);
}

GPU_TEST(null_end_and_registered_pointers_are_fine) {
    constexpr size_t whole_pages = size_t{1} << 19;
    std::vector<float> registered(WIDE);
    float *device = nullptr, *pinned = nullptr, *managed = nullptr, *plain = nullptr, *mapped = nullptr;
    SUCCEEDS(CUCHK_ALLOC(&device, whole_pages));
    SUCCEEDS(CUCHK_ALLOC_PINNED(&pinned, WIDE));
    SUCCEEDS(CUCHK_ALLOC_MANAGED(&managed, WIDE));
    SUCCEEDS(cudaMalloc(&plain, WIDE * sizeof(float)));
    SUCCEEDS(cudaHostRegister(registered.data(), WIDE * sizeof(float), cudaHostRegisterMapped));
    SUCCEEDS(cudaHostGetDevicePointer(&mapped, registered.data(), 0));
    SUCCEEDS(CUCHK_LAUNCH(third_is_pointer, cuchk_exact(1, 32), 0, nullptr, device + whole_pages));
    for (float *start : {pinned, managed, plain, mapped})
        SUCCEEDS(CUCHK_LAUNCH(third_is_pointer, cuchk_exact(1, 32), 0, start, start + WIDE));
    SUCCEEDS(CUCHK_SYNC());
    SUCCEEDS(cudaHostUnregister(registered.data()));
    for (float *buffer : {device, pinned, managed, plain}) SUCCEEDS(CUCHK_FREE(buffer));
}

GPU_TEST(fixed_shared_memory_wants_a_block_size) {
    SUCCEEDS(CUCHK_LAUNCH(fixed_tile, cuchk_cover(WIDE), nullptr));
    EXPECT_REPORT_ABOVE("block-unspecified", "800; cuchk_block_size");
    SUCCEEDS(CUCHK_LAUNCH(fixed_tile, cuchk_block_size(cuchk_cover(WIDE), 200), nullptr));
    SUCCEEDS(CUCHK_LAUNCH(fixed_tile, cuchk_block_size(cuchk_cover(WIDE), CUCHK_ANY_BLOCK), nullptr));
    SUCCEEDS(CUCHK_LAUNCH(fixed_tile, cuchk_exact(FEW, 200), nullptr));
}

GPU_TEST(advice_speaks_of_slow_shapes_only) {
    const int ragged = 205;
    SUCCEEDS(CUCHK_LAUNCH(idle, cuchk_exact(WIDE, ragged)));
    EXPECT_SILENCE();
    gpu_test_enable("advice");
    SUCCEEDS(CUCHK_LAUNCH(idle, cuchk_exact(WIDE, ragged)));
    EXPECT_REPORT_ABOVE("slow-launch", "205; 32; help:");
    SUCCEEDS(CUCHK_LAUNCH(idle, cuchk_exact(12, 1)));
    EXPECT_REPORT_ABOVE("slow-launch", "help:");
    SUCCEEDS(CUCHK_LAUNCH(idle, cuchk_exact(1, 1024)));
    EXPECT_REPORT_ABOVE("slow-launch", "help:");
    EXPECT_NUMBER(device_attribute(cudaDevAttrMultiProcessorCount));

    SUCCEEDS(CUCHK_LAUNCH(idle, cuchk_exact(10 * WIDE, 256)));
    ck_assert_int_eq(gpu_test_count_notes("shape-chosen"), 0);
    for (int i = 0; i < 3; i++) SUCCEEDS(CUCHK_LAUNCH(idle, cuchk_strided(1 << 24)));
    ck_assert_int_eq(gpu_test_count_notes("shape-chosen"), 1);
    SUCCEEDS(CUCHK_LAUNCH(idle, cuchk_one_block()));
}
