// Outputs are compared bit for bit, so products are fused by hand and atomic sums are of integers.
#include "held_out.hpp"
#include "loop_styles.cuh"

namespace {

template <class Loop>
__global__ void gelu(long long n, float *out, const float *in) {
    Loop::each(n, [&](auto i, auto) {
        const float x = fmaf(in[i], 8, -4), half = __fmul_rn(0.5F, x);
        out[i] = fmaf(half, tanhf(x * fmaf(0.0356774F * x, x, 0.7978846F)), half);
    });
}

// A step of the Adam optimizer, from moments that are kept in pairs.
template <class Loop>
__global__ void adam(long long n, float *weights, const float *gradients, const float *moments) {
    Loop::each(n, [&](auto i, auto) {
        const float gradient = gradients[i], mean = fmaf(0.9F, moments[2 * i] - gradient, gradient),
                    square = fmaf(0.001F * gradient, gradient, 0.999F * moments[2 * i + 1]);
        weights[i] = fmaf(-1e-3F, mean / (sqrtf(square) + 1e-8F), weights[i]);
    });
}

// Copies a vector of 64 features for each token, from a vocabulary of 64.
template <class Loop>
__global__ void embed(long long n, float *__restrict__ out, const unsigned short *__restrict__ tokens,
                      const float *__restrict__ table) {
    constexpr int features = 64, vocabulary = 64;
    Loop::each(n, [&](auto i, auto) {
        out[i] = table[tokens[i / features] % vocabulary * features + i % features];
    });
}

// A sparse matrix times a vector. Each row has two entries, somewhere in the 256 columns near its own.
template <class Loop>
__global__ void sparse_product(long long n, float *out, const unsigned char *offsets, const float *entries,
                               const float *vector) {
    Loop::each(n, [&](auto i, auto) {
        float sum = 0;
        for (int k = 0; k < 2; k++) sum = fmaf(entries[2 * i + k], vector[i + offsets[2 * i + k]], sum);
        out[i] = sum;
    });
}

// The steps of a binary search in 4096 keys, which cost the same whether those are sorted or not.
template <class Loop>
__global__ void search(long long n, unsigned short *places, const unsigned *wanted, const unsigned *keys) {
    Loop::each(n, [&](auto i, auto) {
        const unsigned key = wanted[i];
        unsigned low = 0;
        for (unsigned step = 2048; step > 0; step /= 2) low += keys[low + step] <= key ? step : 0;
        places[i] = static_cast<unsigned short>(low);
    });
}

// A checksum of each word, byte by byte through a table, as in CRC-32.
template <class Loop>
__global__ void checksums(long long n, unsigned *out, const unsigned *words, const unsigned *table) {
    __shared__ unsigned local[256];
    for (unsigned k = threadIdx.x; k < 256; k += blockDim.x) local[k] = table[k];
    __syncthreads();
    Loop::each(n, [&](auto i, auto) {
        unsigned state = ~words[i];
        for (int byte = 0; byte < 4; byte++) state = local[state & 255] ^ state >> 8;
        out[i] = ~state;
    });
}

// Estimates pi by counting the points inside a circle.
template <class Loop>
__global__ void count_hits(long long n, unsigned *hits, const float *xs, const float *ys) {
    unsigned own = 0;
    Loop::each(n, [&](auto i, auto) { own += fmaf(xs[i], xs[i], ys[i] * ys[i]) < 1 ? 1 : 0; });
    own = cuchk_block_sum(own);
    if (threadIdx.x == 0) cuchk_atomic_add(hits, own);
}

// Sixteen leapfrog steps of a pendulum.
template <class Loop>
__global__ void pendulum(long long n, float2 *states, const float *angles, const float *speeds) {
    Loop::each(n, [&](auto i, auto) {
        float angle = angles[i], speed = speeds[i];
        for (int step = 0; step < 16; step++) {
            speed = fmaf(-0.01F, sinf(angle), speed);
            angle = fmaf(0.01F, speed, angle);
        }
        states[i] = make_float2(angle, speed);
    });
}

// Conway's game of life. A cell is the low bit of a byte.
template <class Loop>
__global__ void life_2d(long long columns, long long rows, unsigned char *next, const unsigned char *cells) {
    Loop::each(columns, rows, [&](auto x, auto y, auto width, auto height) {
        if (x == 0 || y == 0 || x + 1 == width || y + 1 == height) return;
        int alive = 0;
        for (auto row = y - 1; row <= y + 1; row++)
            for (int k = 0; k < 3; k++) alive += cells[row * width + x - 1 + k] & 1;
        next[y * width + x] = alive == 3 || (alive == 4 && (cells[y * width + x] & 1) != 0) ? 1 : 0;
    });
}

// A step of the wave equation, in double precision.
template <class Loop>
__global__ void wave_2d(long long columns, long long rows, double *next, const double *now,
                        const double *before) {
    Loop::each(columns, rows, [&](auto x, auto y, auto width, auto height) {
        if (x == 0 || y == 0 || x + 1 == width || y + 1 == height) return;
        const auto i = y * width + x;
        next[i] = fma(0.25, now[i - 1] + now[i + 1] + now[i - width] + now[i + width], now[i] - before[i]);
    });
}

} // namespace

std::vector<Workload> held_out_workloads() {
    return {WORKLOAD(gelu),    WORKLOAD(adam),      WORKLOAD(embed),      WORKLOAD(sparse_product),
            WORKLOAD(search),  WORKLOAD(checksums), WORKLOAD(count_hits), WORKLOAD(pendulum),
            WORKLOAD(life_2d), WORKLOAD(wave_2d)};
}
