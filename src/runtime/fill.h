/* Fills memory with a pattern of any length, in stream order. */
#ifndef CUCHK_RUNTIME_FILL_H
#define CUCHK_RUNTIME_FILL_H

#include <cuchk.h>

/* Repeats the first `filled` bytes at `start` up to `total`. */
cudaError_t cuchk__repeat_bytes(char *start, size_t filled, size_t total, cudaStream_t stream);

/* Repeats the `size` bytes of `value`, which are read at once, over `total` bytes. */
cudaError_t cuchk__enqueue_fill(char *dst, size_t total, const char *value, size_t size, cudaStream_t stream);

#endif
