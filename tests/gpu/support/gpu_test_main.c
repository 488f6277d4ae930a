#include "gpu_test.h"

int main(void) {
    return gpu_test_run(gpu_test_suite());
}
