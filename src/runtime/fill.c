#include "runtime/fill.h"

#include <string.h>

#include "rules/sizes.h"
#include "runtime/context.h"

cudaError_t cuchk__repeat_bytes(char *start, size_t filled, size_t total, cudaStream_t stream) {
    cudaError_t status = cudaSuccess;
    for (; filled < total && status == cudaSuccess; filled *= 2)
        status = cudaMemcpyAsync(start + filled, start, cuchk__min(filled, total - filled), cudaMemcpyDefault,
                                 stream);
    return status;
}

static cudaError_t set_units(char *dst, const char *value, size_t unit, size_t count, cudaStream_t stream) {
    unsigned short half;
    unsigned word;
    if (unit == 1) return cudaMemsetAsync(dst, *value, count, stream);
    if (unit == 2)
        return (cudaError_t)cuchk__cu.MemsetD16Async(
            (uintptr_t)dst, *(unsigned short *)memcpy(&half, value, 2), count, stream);
    return (cudaError_t)cuchk__cu.MemsetD32Async((uintptr_t)dst, *(unsigned *)memcpy(&word, value, 4), count,
                                                 stream);
}

/* With no device code of its own: a value that repeats every 1, 2 or 4 bytes is one memset, and any other
 * is set once and then doubled by copies. Memsets carry their value along, so this can be captured. */
cudaError_t cuchk__enqueue_fill(char *dst, size_t total, const char *value, size_t size,
                                cudaStream_t stream) {
    cuchk__context *context;
    cudaError_t status = cuchk__use_context(&context);
    size_t widest = ((uintptr_t)dst | size) % 4 == 0 ? 4 : ((uintptr_t)dst | size) % 2 == 0 ? 2 : 1;
    for (size_t unit = 1; unit <= widest && status == cudaSuccess; unit *= 2)
        if (memcmp(value, value + unit, size - unit) == 0)
            return set_units(dst, value, unit, total / unit, stream);
    for (size_t at = 0; at < size && status == cudaSuccess; at += widest)
        status = set_units(dst + at, value + at, widest, 1, stream);
    return status != cudaSuccess ? status : cuchk__repeat_bytes(dst, size, total, stream);
}
