/* What orders two streams, and what only seems to. */
#include "order.cuh"

#include <cuchk.h>
#include <thread>

namespace {

constexpr size_t COUNT = 64, BYTES = COUNT * sizeof(int);

__constant__ int factor;

__global__ void store_factor(int *out) {
    out[threadIdx.x] = factor;
}

__global__ void consume_with_helpers(int *out, const int *in) {
    out[threadIdx.x] = cuchk_block_sum(CUCHK_AT(in, threadIdx.x, COUNT));
}

} // namespace

GPU_TEST(a_kernel_with_helpers_and_assertions_is_seen_like_any_other) {
    const Buffer<int> middle(COUNT, 0), out(COUNT, 0);
    const Stream first, second;
    produce<<<1, COUNT, 0, first>>>(middle.data, 1);
    consume_with_helpers<<<1, COUNT, 0, second>>>(out.data, middle.data);
    EXPECT_RACE_ABOVE(1, "`consume_with_helpers` reads byte 0; `produce` writes");
}

GPU_TEST(a_consumer_needs_an_event_that_is_recorded_after_its_producer) {
    const Buffer<int> middle(COUNT, 0), out(COUNT, 0);
    const Stream first, second;
    const Event ready;
    SUCCEEDS(cudaStreamWaitEvent(second, ready));
    produce<<<1, COUNT, 0, first>>>(middle.data, 1);
    SUCCEEDS(cudaEventRecord(ready, first));
    consume<<<1, COUNT, 0, second>>>(out.data, middle.data);
    EXPECT_RACE_ABOVE(2, "`consume` reads byte 0; `produce` writes; waited for nothing; cudaStreamWaitEvent");
    produce<<<1, COUNT, 0, first>>>(middle.data, 1);
    SUCCEEDS(cudaEventRecord(ready, first));
    SUCCEEDS(cudaStreamWaitEvent(second, ready));
    consume<<<1, COUNT, 0, second>>>(out.data, middle.data);
    EXPECT_ALL(out.data, COUNT, 2);
}

GPU_TEST(the_legacy_stream_orders_blocking_streams_only) {
    const Buffer<int> data(COUNT, 0), other(COUNT, 0);
    const Stream first, second, apart(cudaStreamNonBlocking);
    produce<<<1, COUNT, 0, first>>>(data.data, 1);
    SUCCEEDS(cudaMemset(other.data, 0, BYTES));
    produce<<<1, COUNT, 0, second>>>(data.data, 1);
    EXPECT_NO_RACE();
    produce<<<1, COUNT, 0, apart>>>(data.data, 1);
    SUCCEEDS(cudaMemcpy(other.data, data.data, BYTES, cudaMemcpyDeviceToDevice));
    EXPECT_RACE_ABOVE(1, "cudaMemcpy reads; is non-blocking; bytes 0 to 255");
}

GPU_TEST(each_thread_has_its_own_default_stream) {
    const Buffer<int> data(COUNT, 0);
    std::thread([&] { produce<<<1, COUNT, 0, cudaStreamPerThread>>>(data.data, 1); }).join();
    produce<<<1, COUNT, 0, cudaStreamPerThread>>>(data.data, 1);
    EXPECT_RACE_ABOVE(1, "per-thread default stream");
}

GPU_TEST(a_wait_in_one_thread_counts_for_the_others) {
    const Buffer<int> data(COUNT, 0);
    const Stream first, second;
    produce<<<1, COUNT, 0, first>>>(data.data, 1);
    std::thread([&] {
        while (cudaStreamQuery(first) == cudaErrorNotReady) continue;
    }).join();
    produce<<<1, COUNT, 0, second>>>(data.data, 1);
    EXPECT_NO_RACE();
}

GPU_TEST(only_a_copy_from_pinned_memory_has_arrived_when_it_returns) {
    const Buffer<int> data(COUNT);
    const HostBuffer pinned(COUNT);
    const int pageable[COUNT] = {};
    const Stream apart(cudaStreamNonBlocking);
    SUCCEEDS(cudaMemcpy(data.data, pinned.data, BYTES, cudaMemcpyHostToDevice));
    produce<<<1, COUNT, 0, apart>>>(data.data, 1);
    EXPECT_NO_RACE();
    SUCCEEDS(cudaMemcpy(data.data, pageable, BYTES, cudaMemcpyHostToDevice));
    produce<<<1, COUNT, 0, apart>>>(data.data, 1);
    EXPECT_RACE_ABOVE(1, "may return before its data has reached the device");
}

GPU_TEST(a_pools_buffer_exists_only_between_its_allocation_and_its_free) {
    const Stream first, second;
    int *data = nullptr;
    for (int round = 0; round < 8; round++) {
        SUCCEEDS(cudaMallocAsync(&data, BYTES, round % 2 ? first : second));
        produce<<<1, COUNT, 0, round % 2 ? first : second>>>(data, 1);
        SUCCEEDS(cudaFreeAsync(data, round % 2 ? first : second));
    }
    EXPECT_NO_RACE();
    SUCCEEDS(cudaMallocAsync(&data, BYTES, first));
    produce<<<1, COUNT, 0, second>>>(data, 1);
    EXPECT_RACE_ABOVE(1, "cudaMallocAsync allocates");
    produce<<<1, COUNT, 0, second>>>(data, 1);
    SUCCEEDS(cudaFreeAsync(data, first));
    EXPECT_RACE_ABOVE(1, "cudaFreeAsync frees a buffer of 256 bytes");
}

GPU_TEST(a_constant_is_shared_by_all_streams) {
    const Buffer<int> out(COUNT);
    const HostBuffer value(1);
    const Stream first, second;
    store_factor<<<1, COUNT, 0, first>>>(out.data);
    SUCCEEDS(cudaMemcpyToSymbolAsync(factor, value.data, sizeof factor, 0, cudaMemcpyDefault, second));
    EXPECT_RACE_ABOVE(1, "store_factor` reads");
}

GPU_TEST(a_race_at_the_end_of_a_long_loop) {
    const Buffer<int> data(COUNT, 0), out(COUNT, 0);
    const Stream first, second;
    for (int round = 0; round < 50000; round++) produce<<<1, COUNT, 0, first>>>(data.data, 1);
    consume<<<1, COUNT, 0, second>>>(out.data, data.data);
    EXPECT_RACE_ABOVE(1, "`consume` reads");
}

GPU_TEST(more_streams_than_timelines) {
    constexpr size_t streams = 600;
    const Buffer<int> data(streams * COUNT, 0);
    for (size_t i = 0; i < streams; i++) {
        cudaStream_t stream = nullptr;
        SUCCEEDS(cudaStreamCreate(&stream));
        produce<<<1, COUNT, 0, stream>>>(data.data + i * COUNT, 1);
        consume<<<1, COUNT, 0, stream>>>(data.data + i * COUNT, data.data + i * COUNT);
        SUCCEEDS(cudaStreamDestroy(stream));
    }
    EXPECT_ALL(data.data, streams * COUNT, 2);
}
