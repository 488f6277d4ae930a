/* What the CUDA files of the in-process suites share. It uses plain CUDA only. */
#ifndef CUCHK_TESTS_FIXTURES_CUH
#define CUCHK_TESTS_FIXTURES_CUH

#include "gate.cuh"
#include "gpu_test.h"
#include "sample_kernels.cuh"

#include <vector>

template <class T>
static std::vector<T> read_back(const T *source, size_t n) {
    std::vector<T> values(n);
    SUCCEEDS(cudaDeviceSynchronize());
    SUCCEEDS(cudaMemcpy(values.data(), source, n * sizeof(T), cudaMemcpyDefault));
    return values;
}

template <class T>
static void expect_ramp(const T *source, size_t n, double first, double step, const char *file, int line) {
    const std::vector<T> values = read_back(source, n);
    for (size_t i = 0; i < n; i++) {
        const double got = static_cast<double>(values[i]), want = first + step * static_cast<double>(i);
        if (got != want) ck_abort_msg("%s:%d: element %zu of %zu is %g, not %g", file, line, i, n, got, want);
    }
}

/* For memory of any kind, once the device has drained. */
#define EXPECT_ALL(source, n, value) expect_ramp(source, n, value, 0, __FILE__, __LINE__)
#define EXPECT_COUNTING(source, n, first) expect_ramp(source, n, first, 1, __FILE__, __LINE__)

static inline int device_attribute(cudaDeviceAttr attribute) {
    int value = 0;
    SUCCEEDS(cudaDeviceGetAttribute(&value, attribute, 0));
    return value;
}

template <class Kernel>
static cudaFuncAttributes attributes_of(Kernel *kernel) {
    cudaFuncAttributes attributes{};
    SUCCEEDS(cudaFuncGetAttributes(&attributes, kernel));
    return attributes;
}

/* Starts the strictest kind of capture on the test's stream. */
static inline cudaStream_t begin_capture() {
    SUCCEEDS(cudaStreamBeginCapture(gpu_test_stream(), cudaStreamCaptureModeGlobal));
    return gpu_test_stream();
}

static inline cudaGraphExec_t end_capture(cudaStream_t stream) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;
    SUCCEEDS(cudaStreamEndCapture(stream, &graph));
    SUCCEEDS(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
    SUCCEEDS(cudaGraphDestroy(graph));
    return runnable;
}

/* Ends the capture, runs what it recorded and waits. */
static inline void replay_capture(cudaStream_t stream, int times) {
    cudaGraphExec_t runnable = end_capture(stream);
    for (int i = 0; i < times; i++) SUCCEEDS(cudaGraphLaunch(runnable, stream));
    SUCCEEDS(cudaStreamSynchronize(stream));
    SUCCEEDS(cudaGraphExecDestroy(runnable));
}

static inline void end_broken_capture(cudaStream_t stream) {
    cudaGraph_t graph = nullptr;
    if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) SUCCEEDS(cudaGraphDestroy(graph));
    (void)cudaGetLastError();
}

#endif
