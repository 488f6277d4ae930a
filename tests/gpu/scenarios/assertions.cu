#include "either.cuh"
#include "sample_kernels.cuh"
#include "scenario.h"

#include <cassert>
#include <cuchk.h>

constexpr int BLOCKS = 50, THREADS = 128, COUNT = BLOCKS * THREADS;

/* Only thread 113 of block 37 strays, by `slip`. */
static __global__ void scatter(int *out, int n, int slip) {
    const int i = static_cast<int>(global_x()) + (blockIdx.x == 37 && threadIdx.x == 113 ? slip : 0);
    CUCHK_AT(out, i, n) = 1;
}

static __global__ void demand_positive(int value) {
    CUCHK_ASSERT(value > 0);
}

static __global__ void demand_even(int value) {
    assert(value % 2 == 0);
}

SCENARIO(index_out_of_bounds) {
    int *p = nullptr;
    ALLOC(&p, COUNT);
    LAUNCH(scatter, BLOCKS, THREADS, p, COUNT, 0);
    SYNC();
    LAUNCH(scatter, BLOCKS, THREADS, p, COUNT, 2000);
    SYNC();
    FREE(p);
}

SCENARIO(negative_index_in_a_raw_launch) {
    int *p = nullptr;
    ALLOC(&p, COUNT);
    scatter<<<BLOCKS, THREADS>>>(p, COUNT, -5000);
    SYNC();
}

SCENARIO(every_thread_fails_and_nobody_waits) {
    LAUNCH(demand_positive, 2000, THREADS, -1);
}

SCENARIO(assertion_after_a_reset) {
    LAUNCH(demand_positive, 1, 1, 1);
    SYNC();
    cudaDeviceReset();
    LAUNCH(demand_positive, 1, 1, 0);
    SYNC();
}

SCENARIO(standard_assert) {
    LAUNCH(demand_even, 1, 1, 3); // cited
    SYNC();
}
