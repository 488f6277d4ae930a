#include "plain.cuh"

namespace physics {

template <class T, int Order>
__global__ void advance(T /*unused*/) {}

} // namespace physics

namespace {

__global__ void idle() {}

__global__ void __launch_bounds__(160) bounded() {}

} // namespace

GPU_TEST(shapes_over_a_limit) {
    physics::advance<float, 4><<<1, dim3(48, 48)>>>(0.5F);
    EXPECT_MISTAKE_ABOVE("block-too-large", "physics::advance<float, ?4>; !_Z[0-9N]; 2304; 1024");
    idle<<<128, 7813>>>();
    EXPECT_MISTAKE_ABOVE("block-too-large", "idle; 7813; 1024; swap");
    bounded<<<1, 256>>>();
    EXPECT_MISTAKE_ABOVE("block-too-large", "bounded; 256; 160; __launch_bounds__");
    idle<<<dim3(2, 2, 66000), 32, 0, gpu_test_stream()>>>();
    EXPECT_MISTAKE_ABOVE("grid-too-large", "idle; 66000; 65535");
    idle<<<0, 128>>>();
    EXPECT_MISTAKE_ABOVE("empty-launch", "idle; round|ceil");
}

GPU_TEST(too_many_registers) {
    const cudaFuncAttributes hog = attributes_of(register_hog<double>);
    double *total = zeroed<double>(1);
    register_hog<<<1, 1024>>>(total, 2);
    EXPECT_MISTAKE_ABOVE("too-many-registers", "register_hog; 1024; 65536");
    EXPECT_NUMBER(hog.numRegs);
    EXPECT_NUMBER(hog.maxThreadsPerBlock);
    register_hog<<<1, hog.maxThreadsPerBlock>>>(total, 2);
    SUCCEEDS(cudaFree(total));
}

GPU_TEST(shared_memory_without_the_opt_in) {
    const int bytes = 50000, most = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    int *last = zeroed<int>(1);
    use_shared<<<1, 128, bytes>>>(last, bytes / 4);
    EXPECT_MISTAKE_ABOVE("shared-too-large", "use_shared; 50000; 49152; cudaFuncSetAttribute");
    EXPECT_ALL(last, 1, 0);
    if (most >= bytes) {
        SUCCEEDS(cudaFuncSetAttribute(use_shared<int>, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
        use_shared<<<1, 128, bytes>>>(last, bytes / 4);
        EXPECT_ALL(last, 1, bytes / 4.0 - 1);
    }
    use_shared<<<1, 128, most + 4>>>(last, 1);
    EXPECT_MISTAKE_ABOVE("shared-too-large", "");
    EXPECT_NUMBER(most);
    SUCCEEDS(cudaFree(last));
}

GPU_TEST(the_other_ways_to_launch) {
    const cudaLaunchConfig_t too_wide = launch_config(1, 1100), empty = launch_config(0, 32);
    const void *function = reinterpret_cast<const void *>(idle);
    FAILS(cudaLaunchKernel(function, 1, 1100, nullptr, 0, nullptr));
    EXPECT_MISTAKE_ABOVE("block-too-large", "idle; 1100; 1024");
    FAILS(cudaLaunchKernelEx(&too_wide, idle));
    EXPECT_MISTAKE_ABOVE("block-too-large", "idle; 1100; 1024");
    FAILS(cudaLaunchKernelExC(&empty, function, nullptr));
    EXPECT_MISTAKE_ABOVE("empty-launch", "idle");

    int per_sm = 0;
    SUCCEEDS(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, idle, 256, 0));
    const int resident = per_sm * device_attribute(cudaDevAttrMultiProcessorCount);
    FAILS(cudaLaunchCooperativeKernel(function, resident + 1, 256, nullptr, 0, nullptr));
    EXPECT_MISTAKE_ABOVE("cooperative-too-large", "idle");
    EXPECT_NUMBER(resident + 1);
    EXPECT_NUMBER(resident);
    SUCCEEDS(cudaLaunchCooperativeKernel(function, resident, 256, nullptr, 0, nullptr));
    FAILS(cudaGraphLaunch(nullptr, gpu_test_stream()));
    EXPECT_MISTAKE_ABOVE("cuda-error|null-pointer", "cudaGraphLaunch");
}

GPU_TEST(a_host_pointer_warns_where_the_gpu_cannot_read_it) {
    const bool readable = device_attribute(cudaDevAttrPageableMemoryAccess);
    const cudaLaunchConfig_t config = launch_config(1, 32);
    std::vector<float> host(100);
    for (int i = 0; i < 3; i++) look_away<<<1, 32>>>(host.data());
    if (!readable) EXPECT_MISTAKE_ABOVE("host-pointer", "look_away; argument 1|first argument|1st");
    SUCCEEDS(cudaLaunchKernelEx(&config, look_away<float>, host.data()));
    if (!readable) EXPECT_MISTAKE_ABOVE("host-pointer", "look_away");

    /* An address in an integer is not a pointer argument. */
    physics::advance<size_t, 1><<<1, 32>>>(reinterpret_cast<size_t>(host.data()));
}

UNGUARDED_GPU_TEST(a_freed_pointer_warns) {
    double *p = zeroed<double>(100);
    const int freed = LINE_OF(cudaFree(p));
    look_away<<<1, 32>>>(p);
    EXPECT_MISTAKE_ABOVE("freed-pointer", "look_away");
    EXPECT_CITED(freed);
}

GPU_TEST(advice_needs_no_macros) {
    gpu_test_enable("advice");
    idle<<<5, 205>>>();
    EXPECT_MISTAKE_ABOVE("slow-launch", "idle; 205; help:");
    idle<<<20000, 256>>>();
}

GPU_TEST(a_broken_capture_is_one_report_that_cites_its_start) {
    cudaStream_t stream = gpu_test_stream();
    cudaGraph_t graph = nullptr;
    void *p = nullptr;
    const int began = LINE_OF(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    FAILS(cudaMalloc(&p, 100));
    EXPECT_REPORT_ABOVE("capture-violation", "cudaMalloc");
    EXPECT_CITED(began);
    idle<<<1, 32, 0, stream>>>();
    ck_assert_int_eq(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureInvalidated);
    (void)cudaGetLastError();
    EXPECT_SILENCE();

    begin_capture();
    FAILS(cudaDeviceSynchronize());
    EXPECT_REPORT_ABOVE("capture-violation", "cudaDeviceSynchronize");
    end_broken_capture(stream);
}

GPU_TEST(device_and_event_calls_are_checked) {
    cudaEvent_t never_recorded = nullptr;
    float milliseconds = 0;
    FAILS(cudaSetDevice(41));
    EXPECT_MISTAKE_ABOVE("invalid-device", "41");
    SUCCEEDS(cudaEventCreate(&never_recorded));
    FAILS(cudaEventElapsedTime(&milliseconds, never_recorded, never_recorded));
    EXPECT_MISTAKE_ABOVE("cuda-error", "cudaEventElapsedTime");
    SUCCEEDS(cudaEventDestroy(never_recorded));
}

GPU_TEST(an_unwrapped_failure_is_caught_once_and_left_in_place) {
    cudaGraph_t graph = nullptr;
    ck_assert_int_eq(cudaGraphCreate(&graph, 0xffff), cudaErrorInvalidValue);
    SUCCEEDS(cudaDeviceSynchronize());
    EXPECT_REPORT_ABOVE("earlier-error", "cudaErrorInvalidValue");
    SUCCEEDS(cudaFree(zeroed<int>(1)));
    ck_assert_int_eq(cudaGetLastError(), cudaErrorInvalidValue);
}

GPU_TEST(a_reported_failure_does_not_return_as_an_earlier_error) {
    register_hog<double><<<1, 1024>>>(nullptr, 0);
    EXPECT_REPORT_ABOVE("too-many-registers", "");
    idle<<<1, 32>>>();
    SUCCEEDS(cudaDeviceSynchronize());
    ck_assert_int_eq(cudaPeekAtLastError(), cudaErrorLaunchOutOfResources);
    ck_assert_int_eq(cudaGetLastError(), cudaErrorLaunchOutOfResources);
}
