// What nvcc compiles, with and without `-include cuchk.h`, to time the include.
#include <stdio.h>

__global__ void twice(int n, float *x) {
    const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
    if (i < n) x[i] *= 2;
}

int main() {
    float *x = nullptr;
    cudaMalloc(&x, 256 * sizeof *x);
    twice<<<1, 256>>>(256, x);
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
