#include "require_gpu.h"

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_SKIPPED = 77 };

void require_gpu(void) {
    int devices = 0;
    const cudaError_t status = cudaGetDeviceCount(&devices);
    if (status == cudaSuccess && devices > 0) return;

    const char *setting = getenv("CUCHK_REQUIRE_GPU");
    const int required = setting && strcmp(setting, "1") == 0;
    fprintf(stderr, "%s: no usable GPU (%s)\n", required ? "failed" : "skipped", cudaGetErrorName(status));
    /* Not exit(): a checked program would go on to report the missing GPU and change the code. */
    _Exit(required ? EXIT_FAILURE : EXIT_SKIPPED);
}
