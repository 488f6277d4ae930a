// Sums a volume in one launch: each block sums its share, and the last to finish adds up the shares.
//
// The mistake (--broken): one block for each slice. A grid may have two billion blocks along x, but only
// 65535 along y and z. Unchecked, a deeper volume gives no result and no message.
#include <cuchk.h>

#include <cstdio>
#include <vector>

#include "../arguments.h"

constexpr size_t width = 16;
constexpr size_t height = 8;
constexpr size_t depth = 70000;

__global__ void sum_volume(const float *volume, double *shares, unsigned *ticket, double *total) {
    double sum = 0;
    CUCHK_FOR_3D(x, y, z, width, height, depth) sum += volume[(z * height + y) * width + x];
    sum = cuchk_block_sum(sum);

    const bool first_thread = cuchk_block_thread_id() == 0;
    if (first_thread) shares[cuchk_block_id()] = sum;
    if (!cuchk_last_block(ticket)) return;

    sum = 0;
    CUCHK_BLOCK_FOR(block, cuchk_block_count()) sum += shares[block];
    sum = cuchk_block_sum(sum);
    if (first_thread) *total = sum;
}

int main(int argc, char **argv) {
    const bool broken = wants_broken(argc, argv);
    std::vector<float> host_volume(width * height * depth);
    double expected = 0;
    for (size_t i = 0; i < host_volume.size(); i++) {
        host_volume[i] = static_cast<float>(1 + i % 251);
        expected += host_volume[i];
    }

    // There is one share for each block, so the grid must be known before the launch.
    cuchk_config config;
    if (broken) {
        CUCHK_RESOLVE(&config, sum_volume, cuchk_exact(dim3(1, 1, depth), dim3(width, height)));
    } else {
        CUCHK_RESOLVE(&config, sum_volume, cuchk_strided_3d(width, height, depth));
    }
    const dim3 grid = config.grid;

    float *volume;
    double *shares;
    unsigned *ticket;
    double *total;
    CUCHK_ALLOC(&volume, host_volume.size());
    CUCHK_ALLOC(&shares, static_cast<size_t>(grid.x) * grid.y * grid.z);
    CUCHK_ALLOC_ZEROED(&ticket, 1);
    CUCHK_ALLOC(&total, 1);
    CUCHK_COPY(volume, host_volume.data(), host_volume.size());

    CUCHK_LAUNCH(sum_volume, cuchk_exact(grid, config.block), volume, shares, ticket, total);

    CUCHK_EXPECT_CLOSE(total, &expected, 1, 0, 0); // whole numbers this small add up exactly
    printf("last_block: %.0f from %u x %u x %u blocks; matches the CPU\n", expected, grid.x, grid.y, grid.z);

    CUCHK_FREE(volume);
    CUCHK_FREE(shares);
    CUCHK_FREE(ticket);
    CUCHK_FREE(total);
    return 0;
}
