/* The calls that CUDA compilers emit by themselves: registration before main, and the halves of <<<>>>. */
#include "auto/interception.h"
#include "auto/registry.h"

CUCHK__WRAPS(void **, __cudaRegisterFatBinary, (void *fatbin)) {
    void **module = __real___cudaRegisterFatBinary(fatbin);
    cuchk__register_module(module, fatbin);
    return module;
}

CUCHK__WRAPS(void, __cudaRegisterFunction,
             (void **module, const char *function, char *device_function, const char *name, int thread_limit,
              uint3 *thread, uint3 *block, dim3 *block_size, dim3 *grid_size, int *warp_size)) {
    __real___cudaRegisterFunction(module, function, device_function, name, thread_limit, thread, block,
                                  block_size, grid_size, warp_size);
    cuchk__register_kernel(module, function, name);
}

/* A failure here is left to the launch that follows, which has the user's line. */
CUCHK__WRAPS(cudaError_t, __cudaGetKernel, (void **handle, const void *function)) {
    cudaError_t status = __real___cudaGetKernel(handle, function);
    cuchk__register_handle(status == cudaSuccess ? *handle : NULL, function);
    return cuchk__owe(status);
}

/* The launch happens in a stub that the compiler writes, so only the push has the user's line. A kernel's
 * arguments are evaluated between the push and the pop, and may launch others. */
static CUCHK__THREAD_LOCAL struct {
    cuchk__trace *pushed[8], *popped;
    unsigned depth;
} chevrons;

CUCHK__WRAPS(unsigned, __cudaPushCallConfiguration,
             (dim3 grid, dim3 block, size_t shared, cudaStream_t stream)) {
    chevrons.pushed[chevrons.depth++ % CUCHK__COUNT(chevrons.pushed)] = cuchk__trace_caller(CUCHK__CALLER());
    return __real___cudaPushCallConfiguration(grid, block, shared, stream);
}

CUCHK__WRAPS(cudaError_t, __cudaPopCallConfiguration,
             (dim3 * grid, dim3 *block, size_t *shared, void *stream)) {
    chevrons.popped =
        chevrons.depth ? chevrons.pushed[--chevrons.depth % CUCHK__COUNT(chevrons.pushed)] : NULL;
    return __real___cudaPopCallConfiguration(grid, block, shared, stream);
}

cuchk__trace *cuchk__take_chevrons(void) {
    cuchk__trace *trace = chevrons.popped;
    chevrons.popped = NULL;
    return trace;
}
