#include "gpu_test.h"

#include <cublas_v2.h>
#include <cuchk.h>

GPU_TEST(cublas_uses_cuchk_buffers_and_its_status_is_kept) {
    enum { LENGTH = 1001 };
    cublasHandle_t handle = NULL;
    double *x = NULL, dot = 0;
    SUCCEEDS(CUCHK_ALLOC(&x, LENGTH));
    SUCCEEDS(CUCHK_FILL(x, 3, LENGTH));
    SUCCEEDS(CUCHK(cublasCreate(&handle)));
    SUCCEEDS(CUCHK(cublasDdot(handle, LENGTH, x, 1, x, 1, &dot)));
    ck_assert_double_eq(dot, 9 * LENGTH);
    SUCCEEDS(CUCHK(cublasDestroy(handle)));

    FAILS(CUCHK(cublasDdot(NULL, LENGTH, x, 1, x, 1, &dot)));
    const seen_report *report = EXPECT_REPORT_ABOVE("library-error", "CUBLAS_STATUS_NOT_INITIALIZED");
    ck_assert_int_eq(report->status, cudaErrorUnknown);
    ck_assert_int_eq(report->library_status, CUBLAS_STATUS_NOT_INITIALIZED);
    SUCCEEDS(CUCHK_FREE(x));
}
