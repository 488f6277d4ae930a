// A project to copy: one kernel, a timer and a check of the result. Run it with `make run`.
#include <cuchk.h>

#include <cstdio>
#include <vector>

__global__ void saxpy(size_t n, float a, const float *x, const float *y, float *result) {
    CUCHK_FOR(i, n) result[i] = a * x[i] + y[i];
}

int main() {
    const size_t n = 1 << 22;
    const float a = 2.5F;
    std::vector<float> host_x(n);
    std::vector<float> expected(n);
    for (size_t i = 0; i < n; i++) {
        host_x[i] = static_cast<float>(i % 1000);
        expected[i] = a * host_x[i] + 1;
    }

    // Counts are elements, not bytes. Any call that fails says why and ends the program.
    float *x;
    float *y;
    float *result;
    CUCHK_ALLOC(&x, n);
    CUCHK_ALLOC(&y, n);
    CUCHK_ALLOC(&result, n);
    CUCHK_COPY(x, host_x.data(), n);
    CUCHK_FILL(y, 1, n);

    // The first launch also loads the kernel, so the second is the one to time.
    CUCHK_LAUNCH(saxpy, cuchk_strided(n), n, a, x, y, result);
    cuchk_timer timer;
    float milliseconds;
    CUCHK_TIMER_START(&timer, 0);
    CUCHK_LAUNCH(saxpy, cuchk_strided(n), n, a, x, y, result);
    CUCHK_TIMER_STOP(&timer, &milliseconds);

    CUCHK_EXPECT_CLOSE(result, expected.data(), n, 1e-6, 0);
    printf("saxpy: %zu elements in %.3f ms; matches the CPU\n", n, milliseconds);

    CUCHK_FREE(x);
    CUCHK_FREE(y);
    CUCHK_FREE(result);
    return 0;
}
