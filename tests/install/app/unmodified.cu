// Knows nothing of cuchk, and ignores a launch that fails on every machine.
__global__ void nothing() {}

int main() {
    nothing<<<1, 4096>>>();
    return 0;
}
