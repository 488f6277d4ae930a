#include "fixtures.cuh"

#include <climits>

namespace {

constexpr long long huge = (1LL << 32) + 12345;
// Past the count, so that an index too many shows.
constexpr size_t margin = 1100;

std::vector<unsigned> visited(long long n, unsigned times) {
    std::vector<unsigned> visits(elements(n), times);
    visits.resize(visits.size() + margin);
    return visits;
}

__global__ void record_numbers(long long *out) {
    const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    long long *mine =
        out +
        6 * (((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x);
    const long long numbers[] = {cuchk_thread_id(),   cuchk_thread_count(),    cuchk_block_id(),
                                 cuchk_block_count(), cuchk_block_thread_id(), cuchk_block_thread_count()};
    for (long long number : numbers) *mine++ = number;
}

GPU_TEST_FOR_EACH(threads_are_numbered_over_all_axes, launches) {
    const Launch &launch = launches[round];
    const long long size = launch.block_threads();
    std::vector<long long> want;
    for (long long i = 0; i < launch.threads(); i++)
        want.insert(want.end(), {i, launch.threads(), i / size, launch.blocks(), i % size, size});
    DeviceArray<long long> got(want.size());
    CUCHK_LAUNCH(record_numbers, launch.shape(), got.data);
    expect_bits(got, want, "six numbers a thread");
}

__global__ void record_last_thread(long long *out) {
    if (cuchk_thread_id() == cuchk_thread_count() - 1) *out = cuchk_thread_id();
}

GPU_TEST(thread_numbers_pass_32_bits) {
    const Launch launch{{1025, 64, 64}, {16, 8, 8}};
    DeviceArray<long long> got(1);
    CUCHK_LAUNCH(record_last_thread, launch.shape(), got.data);
    expect_bits(got, {launch.threads() - 1}, "last thread");
}

__global__ void visit_1d(long long n, unsigned *by_grid, unsigned *by_block, unsigned *by_tiles) {
    CUCHK_FOR(i, n) atomicAdd(&by_grid[i], 1);
    CUCHK_BLOCK_FOR(i, n) atomicAdd(&by_block[i], 1);
    CUCHK_FOR_TILES(base, n) {
        const long long i = base + cuchk_block_thread_id();
        const bool all_here = __syncthreads_count(1) == cuchk_block_thread_count();
        if (i < n && all_here) atomicAdd(&by_tiles[i], 1);
    }
}

GPU_TEST_FOR_EACH(loops_visit_each_index_once, launches) {
    for (long long n : counts) {
        DeviceArray<unsigned> by_grid(visited(n, 0)), by_block(visited(n, 0)), by_tiles(visited(n, 0));
        CUCHK_LAUNCH(visit_1d, launches[round].shape(), n, by_grid.data, by_block.data, by_tiles.data);
        expect_bits(by_grid, visited(n, 1), "CUCHK_FOR");
        expect_bits(by_block, visited(n, launches[round].blocks()), "CUCHK_BLOCK_FOR");
        expect_bits(by_tiles, visited(n, 1), "CUCHK_FOR_TILES");
    }
}

__global__ void visit_boxes(int width, int height, int depth, unsigned *plane, unsigned *box) {
    CUCHK_FOR_2D(x, y, width, height) atomicAdd(&plane[y * width + x], 1);
    CUCHK_FOR_3D(x, y, z, width, height, depth) atomicAdd(&box[(z * height + y) * width + x], 1);
}

GPU_TEST_FOR_EACH(loops_over_axes_visit_each_place_once, launches) {
    const int boxes[][3] = {{1, 1, 1}, {37, 11, 5}, {2100, 3, 2}, {2, 1100, 1}, {3, 2, 700}, {0, 5, 5},
                            {5, 0, 5}, {5, 5, 0},   {-4, -4, 3},  {4, -4, -3},  {4, 4, -1}};
    for (const auto &size : boxes) {
        const long long area = elements(size[0]) * elements(size[1]), volume = area * elements(size[2]);
        DeviceArray<unsigned> plane(visited(area, 0)), box(visited(volume, 0));
        CUCHK_LAUNCH(visit_boxes, launches[round].shape(), size[0], size[1], size[2], plane.data, box.data);
        expect_bits(plane, visited(area, 1), "CUCHK_FOR_2D, width " + std::to_string(size[0]));
        expect_bits(box, visited(volume, 1), "CUCHK_FOR_3D, width " + std::to_string(size[0]));
    }
}

__global__ void sum_indices(size_t n, size_t one, Tally *sums) {
    Tally line = 0, plane = 0, box = 0;
    CUCHK_FOR(i, n) line += i;
    CUCHK_FOR_2D(x, y, n, one) plane += x + y;
    CUCHK_FOR_3D(x, y, z, n, one, one) box += x + y + z;
    atomicAdd(&sums[0], line);
    atomicAdd(&sums[1], plane);
    atomicAdd(&sums[2], box);
}

GPU_TEST(counts_may_pass_32_bits) {
    DeviceArray<Tally> sums(3);
    CUCHK_LAUNCH(sum_indices, cuchk_exact(1000, 256), huge, 1, sums.data);
    expect_bits(sums, std::vector<Tally>(3, Tally{huge} * (huge / 2)), "sum of indices");
}

__global__ void sum_line_and_tiles(long long n, Tally *sums) {
    Tally line = 0, tiles = 0;
    CUCHK_FOR(i, n) line += i;
    CUCHK_FOR_TILES(base, n)
        if (base + threadIdx.x < n) tiles += base + threadIdx.x;
    line = cuchk_block_sum(line);
    tiles = cuchk_block_sum(tiles);
    if (threadIdx.x != 0) return;
    atomicAdd(&sums[0], line);
    atomicAdd(&sums[1], tiles);
}

__global__ void sum_rows(long long height, Tally *sum) {
    Tally mine = 0;
    CUCHK_FOR_2D(x, y, 1, height) mine += x + y;
    atomicAdd(sum, mine);
}

// The loops count in 32 bits below 2^31 elements and 2^19 blocks.
constexpr long long counts_at_the_limit[] = {(1LL << 31) - 1, 1LL << 31, (1LL << 32) - 1, huge};

GPU_TEST_FOR_EACH(loops_are_right_on_both_sides_of_their_32_bit_limits, counts_at_the_limit) {
    const long long n = counts_at_the_limit[round];
    const Tally want = n % 2 == 0 ? Tally(n / 2) * (n - 1) : Tally(n) * (n / 2);
    for (int blocks : {1000, (1 << 19) - 1, 1 << 19, (1 << 20) + 1}) {
        DeviceArray<Tally> sums(2);
        CUCHK_LAUNCH(sum_line_and_tiles, cuchk_exact(blocks, 1024), n, sums.data);
        expect_bits(sums, {want, want}, std::to_string(blocks) + " blocks");
    }
    DeviceArray<Tally> sum(1);
    CUCHK_LAUNCH(sum_rows, cuchk_exact(dim3(1, 1000), dim3(1, 256)), n, sum.data);
    expect_bits(sum, {want}, "rows");
}

// Two places a row, so that a break that left only the row would go on.
__global__ void break_on_trip(unsigned last, unsigned *trips) {
    unsigned made[8] = {};
    CUCHK_FOR(i, LLONG_MAX)
        if (++made[0] == last) break;
    CUCHK_BLOCK_FOR(i, LLONG_MAX)
        if (++made[1] == last) break;
    CUCHK_FOR_TILES(base, LLONG_MAX)
        if (++made[2] == last) break;
    const unsigned width = 2 * gridDim.x * blockDim.x, height = 2 * gridDim.y * blockDim.y;
    CUCHK_FOR_2D(x, y, width, 1 << 20)
        if (++made[3] == last) break;
    CUCHK_FOR_3D(x, y, z, width, height, 1 << 12)
        if (++made[4] == last) break;
    // Short enough for 32 bits. The second has a round of four trips, and then three single ones.
    CUCHK_FOR_2D(x, y, width / 2, 1 << 20)
        if (++made[5] == last) break;
    CUCHK_FOR(i, 7 * cuchk_thread_count())
        if (++made[6] == last) break;
    if (last > 7 && made[6] == 7) made[6] = last;
    CUCHK_FOR_TILES(base, INT_MAX)
        if (++made[7] == last) break;
    for (int loop = 0; loop < 8; loop++) trips[8 * cuchk_thread_id() + loop] = made[loop];
}

GPU_TEST_FOR_EACH(break_leaves_the_whole_loop, launches) {
    const size_t size = 8 * launches[round].threads();
    for (unsigned last = 1; last <= 9; last++) {
        DeviceArray<unsigned> trips(size);
        CUCHK_LAUNCH(break_on_trip, launches[round].shape(), last, trips.data);
        expect_bits(trips, std::vector<unsigned>(size, last), "trips of eight loops a thread");
    }
}

// Runs in one thread.
__global__ void use_as_statements(bool no, int *out) {
    CUCHK_FOR(i, 11) {
        if (i % 2 == 1) continue;
        out[0]++;
    }
    CUCHK_FOR_3D(x, y, z, 3, 4, 5) {
        if (x == 1) continue;
        out[1]++;
    }
    CUCHK_FOR(i, 9)
        CUCHK_BLOCK_FOR(j, i)
            CUCHK_FOR_2D(x, y, 3, 2) {
                if (y == 1) break;
                out[2]++;
            }
    if (no)
        CUCHK_FOR(i, 3) out[3] = -1;
    else
        out[3]++;
    if (!no)
        CUCHK_FOR_2D(x, y, 3, 2) out[4]++;
    else
        out[4] = -1;
    CUCHK_FOR(i, (out[5]++, 7))
        CUCHK_FOR_2D(x, y, (out[6]++, 2), (out[6]++, 2)) continue;
    CUCHK_FOR(i, 6) out[7] += static_cast<int>(i *= 2);
    CUCHK_FOR(i, 1U) out[8] = i - 1 < 0;
}

GPU_TEST(loops_behave_as_statements) {
    DeviceArray<int> got(9);
    CUCHK_LAUNCH(use_as_statements, cuchk_exact(1, 1), false, got.data);
    expect_bits(got, {6, 40, 36 * 3, 1, 6, 1, 14, 30, 1}, "result of each statement");
}

} // namespace
