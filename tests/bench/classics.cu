#include "classics.hpp"
#include "gpu_timing.hpp"

#include <cmath>

namespace {

constexpr int tile = 32, threads = 256, taps = 15, row_length = 4096, most_rows = (1 << 28) / row_length;

__constant__ float filter[taps];
__device__ const float *row_table[most_rows];

__device__ int column_index() {
    return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
}

__device__ int row_index() {
    return static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
}

__global__ void matmul_naive(int side, float *out, const float *left, const float *right) {
    const int x = column_index(), y = row_index();
    float sum = 0;
    for (int k = 0; k < side; k++) sum += left[y * side + k] * right[k * side + x];
    out[y * side + x] = sum;
}

__global__ void matmul_tiled(int side, float *out, const float *left, const float *right) {
    __shared__ float left_tile[tile][tile], right_tile[tile][tile];
    const int x = column_index(), y = row_index();
    const unsigned tx = threadIdx.x, ty = threadIdx.y;
    float sum = 0;
    for (int start = 0; start < side; start += tile) {
        left_tile[ty][tx] = left[y * side + start + tx];
        right_tile[ty][tx] = right[(start + ty) * side + x];
        __syncthreads();
        for (int k = 0; k < tile; k++) sum += left_tile[ty][k] * right_tile[k][tx];
        __syncthreads();
    }
    out[y * side + x] = sum;
}

__global__ void transpose_tiled(int side, float *out, const float *in) {
    __shared__ float staged[tile][tile + 1];
    const unsigned left = blockIdx.x * tile, top = blockIdx.y * tile, x = threadIdx.x;
    for (unsigned y = threadIdx.y; y < tile; y += blockDim.y) staged[y][x] = in[(top + y) * side + left + x];
    __syncthreads();
    for (unsigned y = threadIdx.y; y < tile; y += blockDim.y) out[(left + y) * side + top + x] = staged[x][y];
}

__global__ void tree_reduction(float *sums, const float *in) {
    extern __shared__ float partial[];
    partial[threadIdx.x] = in[column_index()];
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

__global__ void convolution(int n, float *out, const float *in) {
    const int i = column_index();
    float sum = 0;
    for (int k = 0; k < taps; k++) {
        const int j = i + k - taps / 2;
        if (j >= 0 && j < n) sum += filter[k] * in[j];
    }
    out[i] = sum;
}

__global__ void pointer_table(float *out, const float *const *rows) {
    const int x = column_index(), y = row_index();
    out[y * row_length + x] = rows[y][x] - rows[y ^ 1][x];
}

// Few of its rows start at an aligned address.
__global__ void odd_width(float *out, const float *in) {
    const int x = column_index(), i = row_index() * (row_length - 1) + x;
    if (x < row_length - 1) out[i] = 2 * in[i];
}

void set_filter() {
    float weights[taps];
    for (int k = 0; k < taps; k++) weights[k] = 1 / static_cast<float>(k + 2);
    CUCHK_COPY_TO_SYMBOL(filter, weights, taps);
}

// Neighbouring rows lie in different buffers.
const float *const *make_row_table(const Arrays &arrays, int count) {
    std::vector<const float *> rows(count);
    for (int y = 0; y < count; y++) rows[y] = arrays.reals[y % Arrays::inputs] + y * row_length;
    void *table = nullptr;
    CUCHK(cudaGetSymbolAddress(&table, row_table));
    CUCHK(cudaMemcpy(table, rows.data(), rows.size() * sizeof rows[0], cudaMemcpyHostToDevice));
    return static_cast<const float *const *>(table);
}

} // namespace

std::vector<Launch> classic_launches(const Arrays &arrays, int n) {
    const int image_side = 1 << std::ilogb(n) / 2, side = image_side / 4, row_count = n / row_length;
    auto *out = reinterpret_cast<float *>(arrays.out);
    const float *a = arrays.reals[0], *b = arrays.reals[1];
    const float *const *rows = make_row_table(arrays, row_count);
    set_filter();
    cudaStream_t stream = bench_stream();
    const dim3 square(tile, tile), flat(tile, threads / tile), squares(side / tile, side / tile);
    const dim3 image_tiles(image_side / tile, image_side / tile), row_blocks(row_length / threads, row_count);
    constexpr size_t bytes = sizeof(float);
    return {
        {"matmul_naive", bytes * side * side,
         [=] { matmul_naive<<<squares, square, 0, stream>>>(side, out, a, b); }},
        {"matmul_tiled", bytes * side * side,
         [=] { matmul_tiled<<<squares, square, 0, stream>>>(side, out, a, b); }},
        {"transpose_tiled", bytes * image_side * image_side,
         [=] { transpose_tiled<<<image_tiles, flat, 0, stream>>>(image_side, out, a); }},
        {"tree_reduction", bytes * n / threads,
         [=] { tree_reduction<<<n / threads, threads, bytes * threads, stream>>>(out, a); }},
        {"convolution", bytes * n, [=] { convolution<<<n / threads, threads, 0, stream>>>(n, out, a); }},
        {"pointer_table", bytes * n, [=] { pointer_table<<<row_blocks, threads, 0, stream>>>(out, rows); }},
        {"odd_width", bytes * n, [=] { odd_width<<<row_blocks, threads, 0, stream>>>(out, a); }},
    };
}
