#include "fixtures.cuh"

#include <numeric>

#ifdef __CUDACC_RDC__
__device__ long long sum_in_other_file(long long value);
#else
#define sum_in_other_file cuchk_block_sum
#endif

namespace {

constexpr int repeats = 8;

// Different types back to back, with no barrier between, while some warps lag.
__global__ void __launch_bounds__(1024) sum_repeatedly(const unsigned char *in, long long *out) {
    const int value = in[cuchk_thread_id()];
    long long mixed = 0;
    for (int repeat = 0; repeat < repeats; repeat++) {
        mixed = mixed * 3 + cuchk_block_sum(value - repeat);
        if (cuchk_block_thread_id() / 32 % 4 == repeat % 4)
            for (const long long start = clock64(); clock64() - start < 2000;) continue;
        mixed += static_cast<long long>(4 * cuchk_block_sum(value / 4.0));
        mixed += static_cast<long long>(cuchk_block_sum(static_cast<float>(value)));
        mixed += sum_in_other_file(value * (1LL << 33)) >> 33;
        mixed += cuchk_block_sum(in[cuchk_thread_id()]) + cuchk_block_sum(value > 100);
    }
    out[cuchk_thread_id()] = mixed;
}

void check_block_sums(const Launch &launch) {
    const std::vector<unsigned char> values = random_bytes(launch.threads());
    const long long size = launch.block_threads();
    std::vector<long long> want;
    for (auto first = values.begin(); first != values.end(); first += size) {
        long long sum = 0, large = 0, mixed = 0;
        for (long long i = 0; i < size; i++) sum += first[i], large += first[i] > 100;
        for (int repeat = 0; repeat < repeats; repeat++) mixed = mixed * 3 + 5 * sum - repeat * size + large;
        want.insert(want.end(), size, mixed);
    }
    DeviceArray<unsigned char> in(values);
    DeviceArray<long long> out(want.size());
    CUCHK_LAUNCH(sum_repeatedly, launch.shape(), in.data, out.data);
    expect_bits(out, want, "block of " + std::to_string(size));
}

GPU_TEST_FOR_EACH(block_sum_works_in_any_launch, launches) {
    check_block_sums(launches[round]);
}

GPU_TEST(block_sum_works_for_any_block_size) {
    for (unsigned size = 1; size <= 1024; size += size < 70 || size > 990 ? 1 : 13)
        check_block_sums({{2, 1, 1}, {size, 1, 1}});
}

__global__ void sum_in_place(float *values) {
    values[threadIdx.x] = cuchk_block_sum(values[threadIdx.x]);
}

GPU_TEST(block_sum_keeps_negative_zero) {
    for (size_t size : {32, 96, 100}) {
        DeviceArray<float> values(size, -0.0F);
        CUCHK_LAUNCH(sum_in_place, cuchk_exact(1, size), values.data);
        expect_bits(values, std::vector<float>(size, -0.0F), "block of " + std::to_string(size));
    }
}

__device__ unsigned ticket;

__global__ void sum_in_one_pass(long long n, const unsigned char *in, long long *parts, long long *total,
                                unsigned *winners) {
    long long sum = 0;
    CUCHK_FOR(i, n) sum += in[i];
    // Draws the old part into this multiprocessor's cache, where a missing fence would find it again.
    if (parts[cuchk_thread_id() % cuchk_block_count()] < 0) sum = -1;
    sum = cuchk_block_sum(sum);
    // Not the thread that takes the ticket.
    if (cuchk_block_thread_id() == cuchk_block_thread_count() - 1) parts[cuchk_block_id()] = sum;
    if (!cuchk_last_block(&ticket)) return;
    atomicAdd(winners, 1);
    sum = 0;
    CUCHK_BLOCK_FOR(block, cuchk_block_count()) sum += parts[block];
    *total = cuchk_block_sum(sum);
}

void check_last_block(const Launch &launch, int passes) {
    const std::vector<unsigned char> values = random_bytes(100000);
    DeviceArray<unsigned char> in(values);
    DeviceArray<long long> parts(launch.blocks()), totals(passes);
    DeviceArray<unsigned> winners(passes);
    std::vector<long long> want;
    for (int pass = 0; pass < passes; pass++) {
        const long long n = static_cast<long long>(values.size()) - pass;
        CUCHK_LAUNCH(sum_in_one_pass, launch.shape(), n, in.data + pass, parts.data, totals.data + pass,
                     winners.data + pass);
        want.push_back(std::accumulate(values.begin() + pass, values.end(), 0LL));
    }
    expect_bits(totals, want, "total of each pass");
    expect_bits(winners, std::vector<unsigned>(passes, launch.block_threads()),
                "threads told that they are last");
    unsigned left = 1;
    CUCHK_COPY_FROM_SYMBOL(&left, ticket, 1);
    ck_assert_uint_eq(left, 0);
}

GPU_TEST_FOR_EACH(last_block_works_in_any_launch, launches) {
    check_last_block(launches[round], 2);
}

GPU_TEST(last_block_sees_every_write_of_a_large_grid) {
    check_last_block({{20, 15, 10}, {100, 1, 1}}, 100);
    check_last_block({{3000, 1, 1}, {128, 1, 1}}, 100);
}

GPU_TEST(helpers_share_one_piece_of_shared_memory) {
    for (const void *kernel :
         {reinterpret_cast<const void *>(sum_repeatedly), reinterpret_cast<const void *>(sum_in_one_pass)}) {
        cudaFuncAttributes facts{};
        CUCHK(cudaFuncGetAttributes(&facts, kernel));
        ck_assert_uint_eq(facts.sharedSizeBytes, CUCHK_DETAIL_SCRATCH_BYTES);
    }
}

} // namespace
