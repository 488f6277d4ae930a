// A softmax and a layer norm over the rows of a matrix, each checked against the CPU and then benchmarked.
//
// The mistake (--broken): threads with no column return before the block's reduction. Unchecked, the result
// depends on what their registers and the shared memory held before.
#include <cuchk.h>

#include <cmath>
#include <cstdio>
#include <vector>

#include "../arguments.h"
#include "layer_norm.cuh"
#include "softmax.cuh"

constexpr int rows = 4096;
constexpr int length = 1000;
constexpr size_t count = size_t{rows} * length;

__global__ void broken_softmax(float *out, const float *in) {
    if (threadIdx.x >= length) return;
    const size_t i = size_t{blockIdx.x} * length + threadIdx.x;
    out[i] = expf(in[i]) / cuchk_block_sum(expf(in[i]));
}

int main(int argc, char **argv) {
    const bool broken = wants_broken(argc, argv);
    std::vector<float> host(count);
    for (size_t i = 0; i < count; i++) host[i] = static_cast<float>(3 * std::sin(i));
    std::vector<double> want_softmax(count), want_norm(count);
    for (size_t first = 0; first < count; first += length) {
        double sum = 0, squares = 0, powers = 0;
        for (size_t i = first; i < first + length; i++) {
            sum += host[i];
            squares += host[i] * host[i];
            powers += std::exp(host[i]);
        }
        const double mean = sum / length, deviation = std::sqrt(squares / length - mean * mean + 1e-5);
        for (size_t i = first; i < first + length; i++) {
            want_softmax[i] = std::exp(host[i]) / powers;
            want_norm[i] = (host[i] - mean) / deviation * 2 + 1;
        }
    }

    float *in;
    float *out;
    float *weight;
    float *bias;
    CUCHK_ALLOC(&in, count);
    CUCHK_ALLOC(&out, count);
    CUCHK_ALLOC(&weight, length);
    CUCHK_ALLOC(&bias, length);
    CUCHK_COPY(in, host.data(), count);
    CUCHK_FILL(weight, 2, length);
    CUCHK_FILL(bias, 1, length);

    const cuchk_shape shape = cuchk_rows(rows, length);
    if (broken) {
        CUCHK_LAUNCH(broken_softmax, cuchk_exact(rows, 1024), out, in);
    } else {
        CUCHK_LAUNCH(softmax, shape, rows, length, out, in);
    }
    CUCHK_EXPECT_CLOSE_2D(out, want_softmax.data(), rows, length, 1e-5, 0);
    CUCHK_LAUNCH(layer_norm, shape, rows, length, out, in, weight, bias);
    CUCHK_EXPECT_CLOSE_2D(out, want_norm.data(), rows, length, 0, 1e-5);
    printf("rows: a softmax and a layer norm of %d x %d; matches the CPU\n", rows, length);

    constexpr size_t bytes = 2 * count * sizeof(float);
    CUCHK_BENCH_COLD("softmax", bytes, CUCHK_LAUNCH(softmax, shape, rows, length, out, in));
    CUCHK_BENCH_COLD("layer norm", bytes,
                     CUCHK_LAUNCH(layer_norm, shape, rows, length, out, in, weight, bias));

    CUCHK_FREE(in);
    CUCHK_FREE(out);
    CUCHK_FREE(weight);
    CUCHK_FREE(bias);
    return 0;
}
