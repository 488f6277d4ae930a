/* CUCHK_EXPECT_CLOSE. */
#include "api/call.h"
#include "api/transfer.h"
#include "api/wait.h"
#include "rules/closeness.h"
#include "rules/sizes.h"

enum { CHUNK_ELEMENTS = 4096 };

/* One array, read as if by a copy, so that it gets a copy's checks. */
typedef struct compared_side {
    cuchk_array array;
    cuchk__transfer transfer;
    double chunk[CHUNK_ELEMENTS];
} compared_side;

static cudaError_t open_side(const cuchk__origin *origin, compared_side *side, cuchk_array array, size_t n) {
    cuchk__finding finding;
    side->array = array;
    side->transfer = (cuchk__transfer){.copy = {.dst.is_absent = true,
                                                .src = {.start = array.data, .room = array.room},
                                                .width = n * array.element_size,
                                                .element_size = array.element_size,
                                                .kind = cudaMemcpyDefault}};
    if (!cuchk__is_comparable(&array)) {
        cuchk__find(&finding, CUCHK__CUDA_ERROR, cudaErrorInvalidValue,
                    "numbers of kind %d and %s cannot be compared", (int)array.number,
                    cuchk__bytes(array.element_size).text);
        cuchk__help(&finding, "describe a float, a double, or an integer of 1, 2, 4 or 8 bytes");
        return cuchk__emit(&finding, origin);
    }
    if (cuchk__check_size("count", n, array.element_size, &finding)) return cuchk__emit(&finding, origin);
    return cuchk__before_transfer(origin, &side->transfer);
}

static cudaError_t read_chunk(const cuchk__origin *origin, compared_side *side, size_t first, size_t count,
                              cuchk_array *chunk) {
    *chunk = side->array;
    chunk->data = (const char *)side->array.data + first * chunk->element_size;
    cuchk__place place = side->transfer.facts[1].pointer.place;
    if (place != CUCHK__ON_DEVICE && place != CUCHK__MANAGED) return cudaSuccess;
    cudaError_t status = cudaMemcpy(side->chunk, chunk->data, count * chunk->element_size, cudaMemcpyDefault);
    chunk->data = side->chunk;
    return status == cudaSuccess ? status : cuchk__after_transfer(origin, &side->transfer, status);
}

static cudaError_t compare_sides(const cuchk__origin *origin, compared_side sides[2], size_t n,
                                 cuchk__comparison *comparison) {
    bool uses_gpu = cuchk__cuda_knows(&sides[0].transfer.facts[1].pointer) ||
                    cuchk__cuda_knows(&sides[1].transfer.facts[1].pointer);
    cudaError_t status = uses_gpu ? cuchk__wait(origin, NULL) : cudaSuccess;
    for (size_t first = 0; first < n && status == cudaSuccess; first += CHUNK_ELEMENTS) {
        size_t count = cuchk__min(n - first, CHUNK_ELEMENTS);
        cuchk_array chunks[2];
        for (int i = 0; i < 2 && status == cudaSuccess; i++)
            status = read_chunk(origin, &sides[i], first, count, &chunks[i]);
        if (status == cudaSuccess) cuchk__compare(comparison, &chunks[0], &chunks[1], count);
    }
    cuchk__finding finding;
    return status == cudaSuccess && cuchk__check_comparison(comparison, &finding)
               ? cuchk__emit(&finding, origin)
               : status;
}

cudaError_t cuchk_expect_close(cuchk_array got, cuchk_array want, size_t n, double rel_tol, double abs_tol,
                               cuchk_site site) {
    cuchk__origin origin = {site, NULL};
    compared_side sides[2];
    cudaError_t status = cuchk__enter(&origin);
    if (status == cudaSuccess) status = open_side(&origin, &sides[0], got, n);
    if (status == cudaSuccess) status = open_side(&origin, &sides[1], want, n);
    if (status == cudaSuccess)
        status =
            compare_sides(&origin, sides, n, &(cuchk__comparison){.rel_tol = rel_tol, .abs_tol = abs_tol});
    return cuchk__leave(&origin, status);
}
