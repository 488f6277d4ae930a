// y = A x for an N x N matrix of doubles, checked against the CPU and against cuBLAS.
//
// The mistake (--broken): a size in bytes kept in an `int`. It works in every small test, and turns
// negative at N = 16384. Unchecked, the allocation fails and the program carries on without a matrix.
#include <cuchk.h>

#include <cfloat>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cublas_v2.h>
#include <vector>

constexpr int default_n = 4096;
constexpr int broken_n = 20000;
constexpr int max_n = 32768; // an 8 GiB matrix
constexpr unsigned warp = 32;

// One warp per row, so that neighbouring threads read neighbouring elements.
__global__ void gemv(size_t n, const double *a, const double *x, double *y) {
    CUCHK_FOR(thread, n * warp) {
        const size_t row = thread / warp;
        const size_t lane = thread % warp;
        double sum = 0;
        for (size_t column = lane; column < n; column += warp) sum += a[row * n + column] * x[column];
        for (unsigned offset = warp / 2; offset > 0; offset /= 2) sum += __shfl_down_sync(~0U, sum, offset);
        if (lane == 0) y[row] = sum;
    }
}

static double *allocate_matrix(int n, bool broken) {
    double *a;
    if (broken) {
        const int bytes = static_cast<int>(sizeof(double) * n * n);
        cuchk_alloc(reinterpret_cast<void **>(&a), bytes, CUCHK_HERE); // counts bytes, as cudaMalloc does
    } else {
        CUCHK_ALLOC(&a, static_cast<size_t>(n) * n); // counts elements, and works out the bytes safely
    }
    return a;
}

// Irregular numbers from -1 to 1, the same in every run.
static std::vector<double> noise(size_t count, unsigned state) {
    std::vector<double> values(count);
    for (double &value : values) {
        state = state * 1664525U + 1013904223U;
        value = state / 2147483648.0 - 1;
    }
    return values;
}

static std::vector<double> gemv_on_cpu(const std::vector<double> &a, const std::vector<double> &x) {
    const size_t n = x.size();
    std::vector<double> y(n);
    for (size_t row = 0; row < n; row++)
        for (size_t column = 0; column < n; column++) y[row] += a[row * n + column] * x[column];
    return y;
}

static void gemv_with_cublas(int n, const double *a, const double *x, double *y) {
    const double one = 1;
    const double zero = 0;
    cublasHandle_t cublas;
    CUCHK(cublasCreate(&cublas));
    // cuBLAS stores matrices by column, so it sees ours transposed.
    CUCHK(cublasDgemv(cublas, CUBLAS_OP_T, n, n, &one, a, n, x, 1, &zero, y, 1));
    CUCHK(cublasDestroy(cublas));
}

static int parse_size(int argc, char **argv) {
    if (argc == 1) return default_n;
    char *end;
    const long n = strtol(argv[1], &end, 10);
    if (argc > 2 || *end || n < 1 || n > max_n) {
        fprintf(stderr, "usage: gemv [N | --broken], where N is from 1 to %d\n", max_n);
        exit(2);
    }
    return static_cast<int>(n);
}

int main(int argc, char **argv) {
    const bool broken = argc == 2 && strcmp(argv[1], "--broken") == 0;
    const int n = broken ? broken_n : parse_size(argc, argv);
    cuchk_device_info gpu;
    cuchk_device_query(CUCHK_CURRENT_DEVICE, &gpu);

    double *a = allocate_matrix(n, broken);
    double *x;
    double *y;
    double *y_cublas;
    CUCHK_ALLOC(&x, n);
    CUCHK_ALLOC(&y, n);
    CUCHK_ALLOC_ZEROED(&y_cublas, n);

    const std::vector<double> host_a = noise(static_cast<size_t>(n) * n, 1);
    const std::vector<double> host_x = noise(n, 2);
    CUCHK_COPY(a, host_a.data(), host_a.size());
    CUCHK_COPY(x, host_x.data(), n);

    // The block must be whole warps, so it is fixed; cuchk picks the grid.
    CUCHK_LAUNCH(gemv, cuchk_block_size(cuchk_strided(static_cast<size_t>(n) * warp), 8 * warp), n, a, x, y);
    gemv_with_cublas(n, a, x, y_cublas);

    // The most that rounding can do to a sum of n products below 1. The check is on |y - reference|: a
    // test of `y - reference < tolerance` would pass any result that is too small.
    const double tolerance = DBL_EPSILON * n * n;
    const std::vector<double> y_cpu = gemv_on_cpu(host_a, host_x);
    CUCHK_EXPECT_CLOSE(y, y_cpu.data(), n, 0, tolerance);
    CUCHK_EXPECT_CLOSE(y, y_cublas, n, 0, tolerance);
    printf("gemv: N = %d on %s, within %.1e of cuBLAS; matches the CPU\n", n, gpu.name, tolerance);

    CUCHK_FREE(a);
    CUCHK_FREE(x);
    CUCHK_FREE(y);
    CUCHK_FREE(y_cublas);
    return 0;
}
