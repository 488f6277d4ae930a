/* The host side of a program in C99. Its kernel is in from_c99_kernel.cu. */
#include "gpu_test.h"

#include <cuchk.h>

const void *scale_kernel(void);

enum { SIDE = 4, CELLS = SIDE * SIDE };

static cudaError_t scale(float *values, int n, float factor, cuchk_shape shape, cuchk_site site) {
    static const cuchk_param params[] = {{CUCHK_PARAM_POINTER, sizeof(float *), sizeof(float)},
                                         {CUCHK_PARAM_INTEGER, sizeof(int), 0},
                                         {CUCHK_PARAM_OTHER, sizeof(float), 0}};
    const cuchk_kernel kernel = {scale_kernel(), "scale", params, 3};
    void *args[] = {&values, &n, &factor};
    return cuchk_launch(&kernel, &shape, args, site);
}

GPU_TEST(c99_allocates_launches_and_compares) {
    float matrix[SIDE][SIDE] = {{0}}, *p = NULL;
    double want[CELLS];
    for (int i = 0; i < CELLS; i++) want[i] = 12;
    SUCCEEDS(CUCHK_ALLOC(&p, CELLS));
    SUCCEEDS(CUCHK_FILL(p, 2, CELLS));
    SUCCEEDS(scale(p, CELLS, 2, cuchk_cover(CELLS), CUCHK_HERE));
    SUCCEEDS(scale(p, CELLS, 3, cuchk_exact(2, CELLS), CUCHK_HERE));
    SUCCEEDS(CUCHK(cudaDeviceSynchronize()));
    SUCCEEDS(CUCHK_EXPECT_CLOSE(p, want, CELLS, 0, 0));
    SUCCEEDS(CUCHK_COPY(matrix, p, CELLS));
    ck_assert_float_eq(matrix[SIDE - 1][SIDE - 1], 12);
    SUCCEEDS(CUCHK_FREE(p));
    ck_assert_ptr_null(p);
}

GPU_TEST(c99_gets_the_same_reports) {
    const dim3 cube = {16, 16, 16};
    float too_short[SIDE], *p = NULL;
    SUCCEEDS(CUCHK_ALLOC_ZEROED(&p, CELLS));
    FAILS(scale(p, CELLS, 1, cuchk_exact(1, cube), CUCHK_HERE));
    EXPECT_REPORT_ABOVE("block-too-large", "scale; 4096; 1024");
    FAILS(CUCHK_COPY(too_short, p, CELLS));
    EXPECT_REPORT_ABOVE("copy-overflow", "16; 64");

    ck_assert_int_eq(CUCHK_TRY(CUCHK(cudaSetDevice(99))), cudaErrorInvalidDevice);
    ck_assert_str_eq(cuchk_last_report()->id, "invalid-device");
    SUCCEEDS(CUCHK_FREE(p));
}
