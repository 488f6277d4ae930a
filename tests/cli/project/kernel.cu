__global__ void fill(int *out) {
    out[threadIdx.x] = 1;
}

// Has no checks, and a block that no GPU can run.
extern "C" void compute() {
    int *out = nullptr;
    cudaMalloc(&out, 2048 * sizeof(int));
    fill<<<1, 2048>>>(out);
    cudaFree(out);
}
