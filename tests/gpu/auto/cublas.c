/* cuBLAS is a shared library, so cuchk sees its buffers change without seeing a launch. */
#include "gpu_test.h"

#include <cublas_v2.h>

GPU_TEST(cublas_raises_no_alarm) {
    enum { SIDE = 33, CELLS = SIDE * SIDE };
    const float one = 1, zero = 0;
    float host[CELLS];
    for (int i = 0; i < CELLS; i++) host[i] = 2;
    void *twos = NULL, *product = NULL;
    cublasHandle_t handle = NULL;
    SUCCEEDS(cudaMalloc(&twos, sizeof host));
    SUCCEEDS(cudaMalloc(&product, sizeof host));
    ck_assert(!cublasCreate(&handle));
    ck_assert(!cublasSetVector(CELLS, sizeof *host, host, 1, twos, 1));
    ck_assert(!cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, SIDE, SIDE, SIDE, &one, twos, SIDE, twos, SIDE,
                           &zero, product, SIDE));
    SUCCEEDS(cudaMemcpy(host, product, sizeof host, cudaMemcpyDeviceToHost));
    ck_assert_float_eq(host[CELLS - 1], 4 * SIDE);
    ck_assert(!cublasDestroy(handle));
    SUCCEEDS(cudaFree(twos));
    SUCCEEDS(cudaFree(product));
}
