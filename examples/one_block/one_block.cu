// Sums the first 40 powers of some numbers, in a single block.
//
// The mistake (--broken): asking for 1024 threads, the most that a block may have. But a block also has
// only 65536 registers, and each of these threads needs over 80. Unchecked, the kernel just never runs.
#include <cuchk.h>

#include <cstdio>
#include <vector>

#include "../arguments.h"

constexpr int powers = 40;

// Adds x, x^2, x^3 and so on to the sums.
__host__ __device__ inline void add_powers(double x, double *sums) {
    double power = 1;
    for (int k = 0; k < powers; k++) {
        power *= x;
        sums[k] += power;
    }
}

__global__ void power_sums(size_t n, const double *x, double *sums) {
    double mine[powers] = {}; // kept in registers, two for each double
    CUCHK_BLOCK_FOR(i, n) add_powers(x[i], mine);

#pragma unroll
    for (int k = 0; k < powers; k++) {
        const double sum = cuchk_block_sum(mine[k]);
        if (threadIdx.x == 0) sums[k] = sum;
    }
}

int main(int argc, char **argv) {
    const bool broken = wants_broken(argc, argv);
    const int n = 100000;
    std::vector<double> host_x(n);
    double expected[powers] = {};
    for (int i = 0; i < n; i++) {
        host_x[i] = (i + 0.5) / n;
        add_powers(host_x[i], expected);
    }

    double *x;
    double *sums;
    CUCHK_ALLOC(&x, n);
    CUCHK_ALLOC(&sums, powers);
    CUCHK_COPY(x, host_x.data(), n);

    if (broken) {
        CUCHK_LAUNCH(power_sums, cuchk_exact(1, 1024), n, x, sums);
    } else {
        CUCHK_LAUNCH(power_sums, cuchk_one_block(), n, x, sums);
    }
    CUCHK_EXPECT_CLOSE(sums, expected, powers, 1e-10, 0);

    cuchk_config config;
    CUCHK_RESOLVE(&config, power_sums, cuchk_one_block());
    printf("one_block: %d sums by %u threads; matches the CPU\n", powers, config.block.x);

    CUCHK_FREE(x);
    CUCHK_FREE(sums);
    return 0;
}
