/* Each shape and modifier, judged by what the kernel saw. */
#include "fixtures.cuh"

#include <cooperative_groups.h>
#include <cuchk.h>

namespace {

struct Extent {
    size_t width, height, depth;
    size_t count() const { return width * height * depth; }
};

const Extent LINES[] = {{1, 1, 1}, {31, 1, 1}, {257, 1, 1}, {65537, 1, 1}, {3000017, 1, 1}};
/* The tall and deep ones pass a grid's limit unless the block leans their way. */
const Extent PLANES[] = {{1, 1, 1}, {33, 17, 1}, {1021, 769, 1}, {100003, 1, 1}, {2, 1000003, 1}};
const Extent VOLUMES[] = {{1, 1, 1}, {5, 7, 9}, {129, 65, 33}, {2, 3, 70001}};

struct Seen {
    dim3 grid, block;
    unsigned shared_bytes;
};

__global__ void visit_own(int *visits, Extent extent) {
    const size_t x = global_x(), y = size_t{blockIdx.y} * blockDim.y + threadIdx.y,
                 z = size_t{blockIdx.z} * blockDim.z + threadIdx.z;
    if (x < extent.width && y < extent.height && z < extent.depth)
        atomicAdd(&visits[(z * extent.height + y) * extent.width + x], 1);
}

__global__ void visit_line(int *visits, Extent extent) {
    CUCHK_FOR(x, extent.width) atomicAdd(&visits[x], 1);
}

__global__ void visit_plane(int *visits, Extent extent) {
    CUCHK_FOR_2D(x, y, extent.width, extent.height) atomicAdd(&visits[y * extent.width + x], 1);
}

__global__ void visit_volume(int *visits, Extent extent) {
    CUCHK_FOR_3D(x, y, z, extent.width, extent.height, extent.depth)
        atomicAdd(&visits[(z * extent.height + y) * extent.width + x], 1);
}

/* The second pass reads what other blocks wrote in the first. */
__global__ void mirror(int *out, int *scratch, size_t n) {
    CUCHK_FOR(i, n) scratch[i] = static_cast<int>(n - 1 - i);
    cooperative_groups::this_grid().sync();
    CUCHK_FOR(i, n) out[i] = scratch[n - 1 - i];
}

__device__ void note_shape(Seen *seen) {
    unsigned shared_bytes = 0;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(shared_bytes));
    *seen = {dim3(gridDim.x, gridDim.y, gridDim.z), dim3(blockDim.x, blockDim.y, blockDim.z), shared_bytes};
}

__global__ void observe(Seen *seen) {
    note_shape(seen);
}

__global__ void __launch_bounds__(96) observe_bounded(Seen *seen) {
    note_shape(seen);
}

template <class In, class Out>
__global__ void add_up(Out *sum, In small, Out large, char3 packed) {
    *sum = small + large + packed.z;
}

__global__ void no_arguments() {}

Seen shape_seen(cuchk_shape shape, void (*kernel)(Seen *) = observe) {
    Seen *device = nullptr, seen{};
    SUCCEEDS(CUCHK_ALLOC(&device, 1));
    SUCCEEDS(CUCHK_LAUNCH(kernel, shape, device));
    SUCCEEDS(CUCHK_COPY(&seen, device, 1));
    SUCCEEDS(CUCHK_FREE(device));
    return seen;
}

unsigned volume(dim3 axes) {
    return axes.x * axes.y * axes.z;
}

void expect_axes(dim3 got, dim3 want) {
    ck_assert_msg(got.x == want.x && got.y == want.y && got.z == want.z, "got %u x %u x %u, not %u x %u x %u",
                  got.x, got.y, got.z, want.x, want.y, want.z);
}

void expect_one_visit_each(void (*kernel)(int *, Extent), cuchk_shape shape, Extent extent) {
    int *visits = nullptr;
    SUCCEEDS(CUCHK_ALLOC_ZEROED(&visits, extent.count()));
    SUCCEEDS(CUCHK_LAUNCH(kernel, shape, visits, extent));
    EXPECT_ALL(visits, extent.count(), 1);
    SUCCEEDS(CUCHK_FREE(visits));
}

void expect_shared_memory_works(size_t bytes) {
    size_t *last = nullptr;
    const size_t words = bytes / sizeof(unsigned);
    SUCCEEDS(CUCHK_ALLOC_ZEROED(&last, 1));
    SUCCEEDS(CUCHK_LAUNCH(use_shared<size_t>, cuchk_shared_bytes(cuchk_one_block(), bytes), last, words));
    EXPECT_ALL(last, 1, words - 1);
    SUCCEEDS(CUCHK_FREE(last));
}

} // namespace

GPU_TEST_FOR_EACH(one_dimensional_shapes_visit_each_element_once, LINES) {
    const Extent line = LINES[round];
    expect_one_visit_each(visit_own, cuchk_cover(line.width), line);
    expect_one_visit_each(visit_own, cuchk_block_size(cuchk_cover(line.width), 96), line);
    expect_one_visit_each(visit_line, cuchk_strided(line.width), line);
    expect_one_visit_each(visit_line, cuchk_map(line.width), line);
}

GPU_TEST_FOR_EACH(two_dimensional_shapes_visit_each_element_once, PLANES) {
    const Extent plane = PLANES[round];
    expect_one_visit_each(visit_own, cuchk_cover_2d(plane.width, plane.height), plane);
    expect_one_visit_each(visit_plane, cuchk_strided_2d(plane.width, plane.height), plane);
}

GPU_TEST_FOR_EACH(three_dimensional_shapes_visit_each_element_once, VOLUMES) {
    const Extent box = VOLUMES[round];
    expect_one_visit_each(visit_own, cuchk_cover_3d(box.width, box.height, box.depth), box);
    expect_one_visit_each(visit_volume, cuchk_strided_3d(box.width, box.height, box.depth), box);
}

GPU_TEST_FOR_EACH(a_cooperative_grid_can_synchronise, LINES) {
    const size_t n = LINES[round].width;
    int *p = nullptr;
    SUCCEEDS(CUCHK_ALLOC_ZEROED(&p, 2 * n));
    SUCCEEDS(CUCHK_LAUNCH(mirror, cuchk_cooperative(n), p, p + n, n));
    EXPECT_COUNTING(p, n, 0);
    SUCCEEDS(CUCHK_FREE(p));
}

GPU_TEST(a_count_of_zero_launches_nothing) {
    int *p = nullptr;
    SUCCEEDS(CUCHK_ALLOC_ZEROED(&p, 1));
    for (cuchk_shape shape :
         {cuchk_cover(0), cuchk_cover_2d(9, 0), cuchk_strided(0), cuchk_strided_3d(4, 0, 4), cuchk_map(0),
          cuchk_cooperative(0), cuchk_tuned(cuchk_strided(0))}) {
        cuchk_config config{};
        SUCCEEDS(CUCHK_LAUNCH(store_at<int>, shape, p, 0));
        SUCCEEDS(CUCHK_RESOLVE(&config, store_at<int>, shape));
        ck_assert_uint_eq(config.grid.x, 0);
    }
    EXPECT_ALL(p, 1, 0);
    SUCCEEDS(CUCHK_FREE(p));
}

GPU_TEST(given_numbers_are_kept) {
    const Seen exact = shape_seen(cuchk_exact(dim3(3, 5, 7), dim3(2, 4, 6)));
    expect_axes(exact.grid, dim3(3, 5, 7));
    expect_axes(exact.block, dim3(2, 4, 6));

    const Seen tiled = shape_seen(cuchk_block_size(cuchk_cover_2d(100, 100), dim3(16, 8)));
    expect_axes(tiled.grid, dim3(7, 13));
    expect_axes(tiled.block, dim3(16, 8));
    ck_assert_uint_eq(volume(shape_seen(cuchk_block_size(cuchk_strided_2d(500, 500), 128)).block), 128);
}

GPU_TEST(a_chosen_block_is_a_power_of_two_within_the_launch_bounds) {
    for (cuchk_shape shape : {cuchk_cover(100000), cuchk_strided(100000), cuchk_cover_2d(300, 300)}) {
        const unsigned threads = volume(shape_seen(shape, observe_bounded).block);
        ck_assert_uint_le(threads, 96);
        ck_assert_uint_eq(threads & (threads - 1), 0);
    }
}

GPU_TEST(one_block_is_as_large_as_fits) {
    const Seen seen = shape_seen(cuchk_one_block());
    expect_axes(seen.grid, 1);
    expect_axes(seen.block, device_attribute(cudaDevAttrMaxThreadsPerBlock));
    expect_axes(shape_seen(cuchk_one_block(), observe_bounded).block, 96);
}

GPU_TESTS_IF(gpu_test_is_guarded(), guard_strides_with_fewer_threads_than_elements, 1) {
    for (unsigned n : {2, 33, 1000}) {
        const Seen seen = shape_seen(cuchk_strided(n));
        ck_assert_uint_lt(volume(seen.grid) * volume(seen.block), n);
    }
}

GPU_TEST(shared_memory_adds_up_and_bounds_the_chosen_block) {
    const Seen both = shape_seen(cuchk_shared_per_thread(cuchk_shared_bytes(cuchk_cover(9999), 400), 12));
    ck_assert_uint_eq(both.shared_bytes, 400 + 12 * both.block.x);

    const unsigned per_thread = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) / 100;
    const Seen hungry = shape_seen(cuchk_shared_per_thread(cuchk_cover(99999), per_thread));
    ck_assert_uint_le(hungry.block.x, 64);
    ck_assert_uint_eq(hungry.shared_bytes, per_thread * hungry.block.x);
}

GPU_TEST(large_shared_memory_is_opted_into_in_any_order) {
    const size_t most = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    for (size_t bytes : {most - 4096, most, size_t{1024}, most - 8192, most})
        expect_shared_memory_works(bytes);

    SUCCEEDS(cudaFuncSetAttribute(use_shared<size_t>, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024));
    expect_shared_memory_works(most);
}

GPU_TEST(resolve_agrees_with_the_launch_and_with_cuda) {
    const cuchk_shape shape =
        cuchk_stream(cuchk_shared_bytes(cuchk_strided(777777), 20000), gpu_test_stream());
    cuchk_config config{};
    SUCCEEDS(CUCHK_RESOLVE(&config, observe, shape));
    const Seen seen = shape_seen(shape);
    expect_axes(config.grid, seen.grid);
    expect_axes(config.block, seen.block);
    ck_assert_uint_eq(config.shared_bytes, 20000);
    ck_assert_ptr_eq(config.stream, gpu_test_stream());

    const int threads = static_cast<int>(config.block.x);
    int blocks = 0;
    SUCCEEDS(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, observe, threads, 20000));
    ck_assert_int_eq(config.blocks_per_sm, blocks);
    const double resident = device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
    ck_assert_double_eq_tol(config.occupancy, blocks * threads / resident, 1e-9);
}

GPU_TEST(resolve_names_what_limits_occupancy) {
    cuchk_config config{};
    SUCCEEDS(CUCHK_RESOLVE(&config, no_arguments, cuchk_exact(1, 512)));
    ck_assert_int_eq(config.limited_by, CUCHK_LIMIT_THREADS);
    SUCCEEDS(CUCHK_RESOLVE(&config, no_arguments, cuchk_exact(1, 32)));
    ck_assert_int_eq(config.limited_by, CUCHK_LIMIT_BLOCKS);
    SUCCEEDS(CUCHK_RESOLVE(&config, register_hog<double>, cuchk_exact(1, 256)));
    ck_assert_int_eq(config.limited_by, CUCHK_LIMIT_REGISTERS);
    SUCCEEDS(CUCHK_RESOLVE(&config, no_arguments, cuchk_shared_bytes(cuchk_exact(1, 64), 40000)));
    ck_assert_int_eq(config.limited_by, CUCHK_LIMIT_SHARED);
}

GPU_TEST(resolve_opts_in_for_the_callers_own_launch) {
    const size_t bytes = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin), words = bytes / 4;
    unsigned *last = nullptr;
    cuchk_config config{};
    SUCCEEDS(CUCHK_ALLOC_ZEROED(&last, 1));
    SUCCEEDS(CUCHK_RESOLVE(&config, use_shared<unsigned>, cuchk_shared_bytes(cuchk_one_block(), bytes)));
    use_shared<<<config.grid, config.block, config.shared_bytes, config.stream>>>(last, words);
    SUCCEEDS(CUCHK_SYNC());
    EXPECT_ALL(last, 1, words - 1);
    SUCCEEDS(CUCHK_FREE(last));
}

GPU_TEST(arguments_are_converted_to_the_parameters) {
    double *sum = nullptr;
    SUCCEEDS(CUCHK_ALLOC(&sum, 1));
    SUCCEEDS(CUCHK_LAUNCH((add_up<short, double>), cuchk_exact(1, 1), sum, 'a', 1000, make_char3(0, 0, 3)));
    SUCCEEDS(CUCHK_LAUNCH(no_arguments, cuchk_exact(1, 1)));
    EXPECT_ALL(sum, 1, 1100);
    SUCCEEDS(CUCHK_FREE(sum));
}

GPU_TEST(launches_work_after_a_reset) {
    const size_t most = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    for (bool reset_first : {false, true}) {
        if (reset_first) SUCCEEDS(CUCHK(cudaDeviceReset()));
        expect_shared_memory_works(most);
        for (int i = 0; i < 4; i++)
            expect_one_visit_each(visit_line, cuchk_tuned(cuchk_strided(65537)), {65537, 1, 1});
    }
}

static __global__ void store_through_reference(int &place, int value) {
    place = value;
}

GPU_TEST(a_reference_parameter_is_passed_as_an_address) {
    int *managed = nullptr;
    SUCCEEDS(CUCHK_ALLOC_MANAGED(&managed, 1));
    SUCCEEDS(CUCHK_LAUNCH(store_through_reference, cuchk_exact(1, 1), *managed, 77));
    SUCCEEDS(CUCHK_SYNC());
    ck_assert_int_eq(*managed, 77);
    SUCCEEDS(CUCHK_FREE(managed));
}
