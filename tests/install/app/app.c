/* Fails on every machine: for want of a driver, or else of so many GPUs. */
#include <cuchk.h>

int main(void) {
    CUCHK(cudaSetDevice(9999));
    return 0;
}
