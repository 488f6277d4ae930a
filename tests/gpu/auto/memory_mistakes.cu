#include "plain.cuh"

namespace {

constexpr size_t SIZE = 5120, OFFSET = 4700, LENGTH = 444;
constexpr cudaMemcpyKind UP = cudaMemcpyHostToDevice, DOWN = cudaMemcpyDeviceToHost;
char host[1 << 17];

} // namespace

__constant__ short weights[30];

GPU_TEST(a_copy_past_the_end) {
    char *p = nullptr;
    const int allocated = LINE_OF(cudaMalloc(&p, SIZE));
    char *other = zeroed<char>(2 * SIZE);
    cudaMemset(p, 0, SIZE);
    cudaMemcpy(p + OFFSET, host, LENGTH, UP);
    EXPECT_MISTAKE_ABOVE("copy-overflow", "cudaMemcpy; 5120; 444; 24");
    EXPECT_CITED(allocated);
    cudaMemcpy(host, p, SIZE + 1, DOWN);
    EXPECT_MISTAKE_ABOVE("copy-overflow", "5120; 5121");
    cudaMemcpyAsync(other, p + OFFSET, LENGTH, cudaMemcpyDeviceToDevice, gpu_test_stream());
    EXPECT_MISTAKE_ABOVE("copy-overflow", "cudaMemcpyAsync; 5120; 444");
    EXPECT_CITED(allocated);
    cudaMemcpyPeer(p, 0, other, 0, SIZE + 1);
    EXPECT_MISTAKE_ABOVE("copy-overflow", "5120; 5121");
    cudaMemset(p + OFFSET, 0, LENGTH);
    EXPECT_MISTAKE_ABOVE("copy-overflow", "cudaMemset; 5120; 444");
    cudaMemsetAsync(p, 0, SIZE + 1, gpu_test_stream());
    EXPECT_MISTAKE_ABOVE("copy-overflow", "5120; 5121");
    SUCCEEDS(cudaMemcpy(p + OFFSET, host, SIZE - OFFSET, UP));
    SUCCEEDS(cudaFree(p));
    SUCCEEDS(cudaFree(other));
}

GPU_TEST(an_element_count_given_as_bytes) {
    const size_t n = 650;
    float *p = nullptr, *pinned = nullptr;
    cudaMalloc(&p, n);
    cudaMemcpy(p, host, n * sizeof(float), UP);
    EXPECT_MISTAKE_ABOVE("copy-overflow", "650; 2600; sizeof|element");

    float *whole = zeroed<float>(n);
    const int allocated = LINE_OF(cudaMallocHost(&pinned, n));
    cudaMemcpy(whole, pinned, n * sizeof(float), UP);
    EXPECT_MISTAKE_ABOVE("copy-overflow", "650; 2600");
    EXPECT_CITED(allocated);
    SUCCEEDS(cudaFree(p));
    SUCCEEDS(cudaFree(whole));
    SUCCEEDS(cudaFreeHost(pinned));
}

GPU_TEST(a_direction_that_contradicts_the_pointers) {
    char *p = zeroed<char>(SIZE);
    cudaMemcpy(host, p, SIZE, UP);
    EXPECT_MISTAKE_ABOVE("copy-direction", "cudaMemcpyDeviceToHost");
    cudaMemcpyAsync(p, host, SIZE, DOWN, gpu_test_stream());
    EXPECT_MISTAKE_ABOVE("copy-direction", "cudaMemcpyHostToDevice");
    cudaMemcpy(p, host, SIZE, cudaMemcpyDeviceToDevice);
    EXPECT_MISTAKE_ABOVE("copy-direction", "cudaMemcpyHostToDevice");
    cudaMemcpy2D(p, 64, host, 64, 64, 4, DOWN);
    EXPECT_MISTAKE_ABOVE("copy-direction", "cudaMemcpyHostToDevice");
    SUCCEEDS(cudaFree(p));
}

GPU_TEST(a_pointer_that_was_never_allocated) {
    char *p = nullptr;
    cudaMemcpy(p, host, SIZE, UP);
    EXPECT_MISTAKE_ABOVE("null-pointer", "");
    cudaMemset(p, 0, SIZE);
    EXPECT_MISTAKE_ABOVE("null-pointer", "");
}

GPU_TEST(two_dimensional_mistakes) {
    const size_t width = 90, row = width * sizeof(double), height = 12;
    double *p = nullptr;
    size_t pitch = 0;
    const int allocated = LINE_OF(cudaMallocPitch(&p, &pitch, row, height));
    SUCCEEDS(cudaMemset2D(p, pitch, 0, row, height));
    cudaMemcpy2D(host, width, p, pitch, row, height, DOWN);
    EXPECT_MISTAKE_ABOVE("bad-pitch", "90; 720");
    cudaMemcpy2DAsync(p, width, host, row, row, height, UP, gpu_test_stream());
    EXPECT_MISTAKE_ABOVE("bad-pitch", "90; 720");
    cudaMemset2D(p, width, 0, row, height);
    EXPECT_MISTAKE_ABOVE("bad-pitch", "90; 720");
    cudaMemcpy2D(p, pitch, host, row, row, height + 1, UP);
    EXPECT_MISTAKE_ABOVE("copy-overflow", "");
    EXPECT_CITED(allocated);
    SUCCEEDS(cudaFree(p));
}

GPU_TEST(three_dimensional_mistakes) {
    cudaMemcpy3DParms copy{};
    copy.kind = UP;
    copy.extent = make_cudaExtent(200, 6, 5);
    copy.srcPtr = make_cudaPitchedPtr(host, 200, 200, 6);
    const int allocated = LINE_OF(cudaMalloc3D(&copy.dstPtr, copy.extent));
    SUCCEEDS(cudaMemcpy3D(&copy));
    copy.dstPos.z = 1;
    cudaMemcpy3D(&copy);
    EXPECT_MISTAKE_ABOVE("copy-overflow", "");
    EXPECT_CITED(allocated);
    copy.dstPos.z = 0;
    copy.srcPtr.pitch = 50;
    cudaMemcpy3DAsync(&copy, gpu_test_stream());
    EXPECT_MISTAKE_ABOVE("bad-pitch", "50; 200");
    SUCCEEDS(cudaFree(copy.dstPtr.ptr));
}

GPU_TEST(symbol_mistakes) {
    const void *by_name = "weights";
    void *address = nullptr;
    SUCCEEDS(cudaGetSymbolAddress(&address, weights));
    const void *device_address = address;
    cudaMemcpyFromSymbol(host, by_name, 2);
    EXPECT_MISTAKE_ABOVE("bad-symbol", "__constant__|__device__");
    cudaMemcpyToSymbol(device_address, host, 2);
    EXPECT_MISTAKE_ABOVE("bad-symbol", "");
    cudaMemcpyToSymbol(weights, host, 64);
    EXPECT_MISTAKE_ABOVE("copy-overflow", "60; 64");
    cudaMemcpyFromSymbolAsync(host, weights, 22, 50, DOWN, gpu_test_stream());
    EXPECT_MISTAKE_ABOVE("copy-overflow", "60; 22");
    SUCCEEDS(cudaMemcpyToSymbol(weights, host, 10, 50));
}

GPU_TEST(a_memset_value_wider_than_a_byte) {
    int *p = zeroed<int>(10);
    for (int byte : {0, 1, 0x7f, 0xff, -1}) SUCCEEDS(cudaMemset(p, byte, 40));
    SUCCEEDS(cudaMemset(p, 1000, 40));
    EXPECT_MISTAKE_ABOVE("memset-value", "1000; byte");
    SUCCEEDS(cudaDeviceSynchronize());
    SUCCEEDS(cudaMemsetAsync(p, 0x100, 40, gpu_test_stream()));
    EXPECT_MISTAKE_ABOVE("memset-value", "256");
    EXPECT_ALL(p, 10, 0);
    SUCCEEDS(cudaFree(p));
}

GPU_TEST(sizes_that_cannot_be_allocated) {
    volatile int wrapped = -1794967296;
    char *held = nullptr, *p = nullptr;
    cudaMalloc(&p, wrapped);
    EXPECT_MISTAKE_ABOVE("size-overflow", "negative|-1794967296");
    cudaMallocHost(&p, wrapped);
    EXPECT_MISTAKE_ABOVE("size-overflow", "negative|-1794967296");
    const int holder = LINE_OF(cudaMalloc(&held, size_t{64} << 20));
    ck_assert_int_eq(cudaMalloc(&p, size_t{1} << 42), cudaErrorMemoryAllocation);
    EXPECT_MISTAKE_ABOVE("out-of-memory", "");
    EXPECT_CITED(holder);
    SUCCEEDS(cudaFree(held));
}

GPU_TEST(a_second_free) {
    char *p = nullptr, *pinned = nullptr;
    const int allocated = LINE_OF(cudaMalloc(&p, SIZE));
    const int freed = LINE_OF(cudaFree(p));
    FAILS(cudaFree(p));
    EXPECT_MISTAKE_ABOVE("double-free", "5120");
    EXPECT_CITED(allocated);
    EXPECT_CITED(freed);

    cudaMallocHost(&pinned, SIZE);
    const int unpinned = LINE_OF(cudaFreeHost(pinned));
    FAILS(cudaFreeHost(pinned));
    EXPECT_MISTAKE_ABOVE("double-free", "");
    EXPECT_CITED(unpinned);
}

GPU_TEST(a_free_of_the_wrong_thing) {
    char *p = nullptr;
    const int allocated = LINE_OF(cudaMalloc(&p, SIZE));
    FAILS(cudaFree(p + OFFSET));
    EXPECT_MISTAKE_ABOVE("invalid-free", "5120; 4700");
    EXPECT_CITED(allocated);
    FAILS(cudaFree(host));
    EXPECT_MISTAKE_ABOVE("invalid-free", "");
    FAILS(cudaFreeHost(p));
    EXPECT_MISTAKE_ABOVE("invalid-free", "");
    SUCCEEDS(cudaFree(p));
}
