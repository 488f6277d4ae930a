/* These libraries are templates, so their own launches and allocations go through the wrappers. */
#include "plain.cuh"

#include <cub/device/device_scan.cuh>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>

GPU_TEST(thrust_and_cub_raise_no_alarm) {
    constexpr int n = 100003;
    const thrust::device_vector<int> ones(n, 1);
    ck_assert_int_eq(thrust::reduce(ones.begin(), ones.end()), n);

    const int *in = thrust::raw_pointer_cast(ones.data());
    int *out = nullptr;
    void *scratch = nullptr;
    size_t scratch_bytes = 0;
    SUCCEEDS(cudaMalloc(&out, n * sizeof *out));
    SUCCEEDS(cub::DeviceScan::InclusiveSum(scratch, scratch_bytes, in, out, n));
    SUCCEEDS(cudaMalloc(&scratch, scratch_bytes));
    SUCCEEDS(cub::DeviceScan::InclusiveSum(scratch, scratch_bytes, in, out, n));
    EXPECT_COUNTING(out, n, 1);
    SUCCEEDS(cudaFree(scratch));
    SUCCEEDS(cudaFree(out));
}
