/* Correct programs that a careless checker would accuse. Any report fails the test. */
#include "plain.cuh"

namespace {

constexpr size_t COUNT = 3001, BYTES = COUNT * sizeof(int);

__device__ int device_table[COUNT];
__managed__ int managed_counter;

__global__ void mark_range(int *first, const int *last) {
    for (int *p = first + threadIdx.x; p < last; p += blockDim.x) *p = 4;
}

struct Labelled {
    const char *host_label;
    int *values;
};

__global__ void use_values_only(Labelled labelled) {
    labelled.values[0] = 8;
}

void expect_kernel_can_use(int *device_view, const int *host_view) {
    mark_range<<<1, 128>>>(device_view, device_view + COUNT);
    EXPECT_ALL(host_view, COUNT, 4);
}

} // namespace

GPU_TEST(polling_until_ready) {
    cudaEvent_t event = nullptr;
    float milliseconds = 0;
    SUCCEEDS(cudaEventCreate(&event));
    Gate *gate = close_gate(gpu_test_stream());
    SUCCEEDS(cudaEventRecord(event, gpu_test_stream()));
    ck_assert_int_eq(cudaStreamQuery(gpu_test_stream()), cudaErrorNotReady);
    ck_assert_int_eq(cudaEventQuery(event), cudaErrorNotReady);
    ck_assert_int_eq(cudaEventElapsedTime(&milliseconds, event, event), cudaErrorNotReady);
    ck_assert(open_gate(gate));
    SUCCEEDS(cudaEventQuery(event));
    SUCCEEDS(cudaEventDestroy(event));
}

GPU_TEST(a_capture_that_forks_and_allocates) {
    cudaStream_t side = nullptr;
    cudaEvent_t event = nullptr;
    int *result = zeroed<int>(COUNT), *scratch = nullptr;
    SUCCEEDS(cudaStreamCreate(&side));
    SUCCEEDS(cudaEventCreate(&event));
    cudaStream_t stream = begin_capture();
    SUCCEEDS(cudaMallocAsync(&scratch, BYTES, stream));
    SUCCEEDS(cudaMemsetAsync(scratch, 0, BYTES, stream));
    SUCCEEDS(cudaEventRecord(event, stream));
    SUCCEEDS(cudaStreamWaitEvent(side, event));
    increment<<<3, 256, 0, side>>>(scratch, COUNT);
    SUCCEEDS(cudaEventRecord(event, side));
    SUCCEEDS(cudaStreamWaitEvent(stream, event));
    SUCCEEDS(cudaMemcpyAsync(result, scratch, BYTES, cudaMemcpyDeviceToDevice, stream));
    SUCCEEDS(cudaFreeAsync(scratch, stream));
    replay_capture(stream, 2);
    EXPECT_ALL(result, COUNT, 1);
    SUCCEEDS(cudaFree(result));
    SUCCEEDS(cudaEventDestroy(event));
    SUCCEEDS(cudaStreamDestroy(side));
}

GPU_TEST(a_captured_graph_has_only_the_programs_nodes) {
    cudaGraph_t graph = nullptr;
    size_t nodes = 0;
    cudaStream_t stream = begin_capture();
    for (int i = 0; i < 3; i++) look_away<int><<<1, 32, 0, stream>>>(nullptr);
    SUCCEEDS(cudaStreamEndCapture(stream, &graph));
    SUCCEEDS(cudaGraphGetNodes(graph, nullptr, &nodes));
    ck_assert_uint_eq(nodes, 3);
    SUCCEEDS(cudaGraphDestroy(graph));
}

GPU_TEST(interior_and_end_pointers) {
    /* With whole pages, the end pointer lies outside every mapping. */
    for (size_t n : {COUNT, size_t{1} << 19}) {
        int *p = zeroed<int>(n);
        mark_range<<<1, 128>>>(p + n - 10, p + n);
        mark_range<<<1, 128>>>(p + n, p + n);
        mark_range<<<1, 128>>>(nullptr, nullptr);
        SUCCEEDS(cudaMemcpy(p + n, p, 0, cudaMemcpyDeviceToDevice));
        EXPECT_ALL(p + n - 10, 10, 4);
        SUCCEEDS(cudaFree(p));
    }
}

GPU_TEST(mapped_memory) {
    int *pinned = nullptr, *mapped = nullptr;
    SUCCEEDS(cudaHostAlloc(&pinned, BYTES, cudaHostAllocMapped | cudaHostAllocPortable));
    expect_kernel_can_use(pinned, pinned);
    SUCCEEDS(cudaFreeHost(pinned));

    std::vector<int> registered(COUNT);
    SUCCEEDS(cudaHostRegister(registered.data(), BYTES, cudaHostRegisterMapped));
    SUCCEEDS(cudaHostGetDevicePointer(&mapped, registered.data(), 0));
    expect_kernel_can_use(mapped, registered.data());
    SUCCEEDS(cudaHostUnregister(registered.data()));
}

GPU_TEST(managed_memory_takes_any_direction) {
    int *managed = nullptr, *device = zeroed<int>(COUNT);
    SUCCEEDS(cudaMallocManaged(&managed, BYTES));
    expect_kernel_can_use(managed, managed);
    SUCCEEDS(cudaMemcpy(device, managed, BYTES, cudaMemcpyHostToDevice));
    SUCCEEDS(cudaMemcpy(managed, device, BYTES, cudaMemcpyDeviceToHost));
    SUCCEEDS(cudaMemcpy(managed, device, BYTES, cudaMemcpyDeviceToDevice));
    EXPECT_ALL(managed, COUNT, 4);
    SUCCEEDS(cudaFree(managed));
    SUCCEEDS(cudaFree(device));
}

GPU_TEST(addresses_of_variables) {
    int *table = nullptr;
    SUCCEEDS(cudaGetSymbolAddress(reinterpret_cast<void **>(&table), device_table));
    expect_kernel_can_use(table, table);
    managed_counter = 5;
    increment<<<1, 1>>>(&managed_counter, 1);
    EXPECT_ALL(&managed_counter, 1, 6);
}

GPU_TEST(a_host_address_that_a_struct_only_carries) {
    int *p = zeroed<int>(1);
    use_values_only<<<1, 1>>>(Labelled{"for the host's log", p});
    EXPECT_ALL(p, 1, 8);
    SUCCEEDS(cudaFree(p));
}

GPU_TEST(arrays_are_not_linear_memory) {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
    int image[3][4] = {{0, 1, 2, 3}, {4, 5, 6, 7}, {8, 9, 10, 11}}, back[3][4] = {};
    cudaArray_t array = nullptr;
    SUCCEEDS(cudaMallocArray(&array, &format, 4, 3));
    SUCCEEDS(cudaMemcpy2DToArray(array, 0, 0, image, 16, 16, 3, cudaMemcpyHostToDevice));

    /* With an array on one side, the extent counts elements rather than bytes. */
    cudaMemcpy3DParms copy{};
    copy.srcArray = array;
    copy.dstPtr = make_cudaPitchedPtr(back, 16, 4, 3);
    copy.extent = make_cudaExtent(4, 3, 1);
    copy.kind = cudaMemcpyDeviceToHost;
    SUCCEEDS(cudaMemcpy3D(&copy));
    EXPECT_COUNTING(&back[0][0], 12, 0);
    SUCCEEDS(cudaFreeArray(array));
}

GPU_TEST(nothing_at_all) {
    void *p = nullptr;
    SUCCEEDS(cudaFree(nullptr));
    SUCCEEDS(cudaFreeHost(nullptr));
    SUCCEEDS(cudaMalloc(&p, 0));
    SUCCEEDS(cudaMemcpy(p, nullptr, 0, cudaMemcpyHostToDevice));
    SUCCEEDS(cudaFree(p));
}

GPU_TEST(an_address_that_comes_back_is_live_again) {
    int *neighbour = zeroed<int>(1);
    for (size_t n : {10, 100, 20}) {
        int *p = zeroed<int>(n);
        increment<<<1, 32>>>(p, n);
        EXPECT_ALL(p, n, 1);
        SUCCEEDS(cudaFree(p));
    }
    SUCCEEDS(cudaFree(neighbour));
}

GPU_TEST(a_reset_with_live_allocations) {
    int *pinned = nullptr;
    SUCCEEDS(cudaMallocHost(&pinned, BYTES));
    increment<<<1, 32>>>(zeroed<int>(10), 10);
    SUCCEEDS(cudaDeviceReset());
    int *p = zeroed<int>(COUNT);
    expect_kernel_can_use(p, p);
    SUCCEEDS(cudaFree(p));
}
