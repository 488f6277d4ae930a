// Fails on every machine: for want of a driver, or else because the block is too large.
#include <cuchk.h>

__global__ void fill(int n, float *values) {
    CUCHK_FOR(i, n) values[i] = 1;
}

int main() {
    CUCHK_LAUNCH(fill, cuchk_exact(1, 4096), 0, nullptr);
    return 0;
}
