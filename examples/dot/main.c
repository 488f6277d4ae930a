/* A dot product in double precision, with its host side in plain C.
 *
 * The mistake: using an atomic that the target lacks. The classic case is add_plain.cu for sm_52, the
 * default of CUDA 12. CUDA 13 cannot target a GPU that old, but add_compensated.cu meets the same trouble
 * on its default, sm_75. Build the target `dot_broken` to see the error, which names the -arch to pass.
 */
#include <stdio.h>

#include "dot.h"

enum { N = 1000003 };

int main(void) {
    static double host_x[N];
    static double host_y[N];
    double expected = 0;
    for (int i = 0; i < N; i++) {
        host_x[i] = 1.0 / (1 + i % 1000);
        host_y[i] = 1 + i % 7;
        expected += host_x[i] * host_y[i];
    }

    double *x;
    double *y;
    dot_total *total;
    CUCHK_ALLOC(&x, N);
    CUCHK_ALLOC(&y, N);
    CUCHK_ALLOC_ZEROED(&total, 1);
    CUCHK_COPY(x, host_x, N);
    CUCHK_COPY(y, host_y, N);

    dot_on_gpu(N, x, y, total);

    dot_total host_total;
    CUCHK_COPY(&host_total, total, 1);
    const double result = host_total.sum + host_total.error;
    CUCHK_EXPECT_CLOSE(&result, &expected, 1, 1e-9, 0);
    printf("dot: %.6f from %d products; matches the CPU\n", result, N);

    CUCHK_FREE(x);
    CUCHK_FREE(y);
    CUCHK_FREE(total);
    return 0;
}
