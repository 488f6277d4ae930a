#include "dot.h"

// Each block sums its share, so there is one atomic operation per block, not one per element.
__global__ void dot(size_t n, const double *x, const double *y, dot_total *total) {
    double sum = 0;
    CUCHK_FOR(i, n) sum += x[i] * y[i];
    sum = cuchk_block_sum(sum);
    if (threadIdx.x == 0) add_to_total(total, sum);
}

void dot_on_gpu(size_t n, const double *x, const double *y, dot_total *total) {
    CUCHK_LAUNCH(dot, cuchk_strided(n), n, x, y, total);
}
