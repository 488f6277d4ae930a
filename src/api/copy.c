/* The copy and fill macros. */
#include <string.h>

#include "api/allocation.h"
#include "api/call.h"
#include "api/failure.h"
#include "api/transfer.h"
#include "api/wait.h"
#include "runtime/fill.h"
#include "runtime/journal.h"
#include "runtime/pointers.h"
#include "runtime/streams.h"

static cudaError_t enqueue_copy(const cuchk__copy *copy, cudaStream_t stream) {
    void *dst = (void *)copy->dst.start;
    if (copy->dst.is_symbol)
        return cudaMemcpyToSymbolAsync(dst, copy->src.start, copy->width, 0, cudaMemcpyDefault, stream);
    if (copy->src.is_symbol)
        return cudaMemcpyFromSymbolAsync(dst, copy->src.start, copy->width, 0, cudaMemcpyDefault, stream);
    if (copy->is_pitched)
        return cudaMemcpy2DAsync(dst, copy->dst.pitch, copy->src.start, copy->src.pitch, copy->width,
                                 copy->height, cudaMemcpyDefault, stream);
    return cudaMemcpyAsync(dst, copy->src.start, copy->width, cudaMemcpyDefault, stream);
}

/* The pattern of a fill. */
typedef struct fill_value {
    const void *bytes;
    size_t size;
} fill_value;

static cudaError_t call_transfer(const cuchk__origin *origin, const cuchk__transfer *transfer,
                                 fill_value value) {
    const cuchk__copy *copy = &transfer->copy;
    bool is_plain = !copy->is_fill && !copy->is_pitched && !copy->dst.is_symbol && !copy->src.is_symbol;
    if (is_plain && !transfer->is_async && !cuchk__is_per_thread(origin))
        return cudaMemcpy((void *)copy->dst.start, copy->src.start, copy->width, cudaMemcpyDefault);
    cudaStream_t stream = cuchk__stream_of(origin, transfer->stream);
    cudaError_t status = copy->is_fill ? cuchk__enqueue_fill((char *)copy->dst.start, copy->width,
                                                             value.bytes, value.size, stream)
                                       : enqueue_copy(copy, stream);
    return status != cudaSuccess || transfer->is_async ? status : cudaStreamSynchronize(stream);
}

/* A __device__ variable's name leads to an unused stand-in in host memory, which a copy would accept. */
static bool is_device_variable(const cuchk__transfer *transfer, int index) {
    static CUCHK__THREAD_LOCAL const void *cleared[16];
    const cuchk__copy_side *side = index ? &transfer->copy.src : &transfer->copy.dst;
    const void **slot = &cleared[cuchk__mix(0, (uintptr_t)side->start) % CUCHK__COUNT(cleared)];
    bool is_named = side->room != 0 && side->room != SIZE_MAX;
    if (*slot == side->start || side->is_symbol || side->is_absent ||
        cuchk__cuda_knows(&transfer->facts[index].pointer))
        return false;
    if (!is_named && cuchk__cuda_knows(&transfer->facts[!index].pointer)) return false;
    size_t size;
    if (cuchk__quietly(cudaGetSymbolSize(&size, side->start)) == cudaSuccess) return true;
    *slot = side->start;
    return false;
}

static cudaError_t refuse_device_variables(const cuchk__origin *origin, const cuchk__transfer *transfer) {
    int index = is_device_variable(transfer, 0) ? 0 : 1;
    if (index == 1 && !is_device_variable(transfer, 1)) return cudaSuccess;
    cuchk__finding finding;
    cuchk__find(&finding, CUCHK__BAD_SYMBOL, cudaErrorInvalidSymbol,
                "the %s is a __device__ or __constant__ variable, which has no address in host code",
                index ? "source" : "destination");
    cuchk__help(&finding, "use %s, or get its address from cudaGetSymbolAddress",
                index ? "CUCHK_COPY_FROM_SYMBOL" : "CUCHK_COPY_TO_SYMBOL");
    return cuchk__emit(&finding, origin);
}

static cudaError_t transfer_for_macro(cuchk__transfer *transfer, cuchk_detail_count count, fill_value value,
                                      cuchk_site site) {
    cuchk__origin origin = {site, NULL};
    cuchk__copy *copy = &transfer->copy;
    copy->kind = cudaMemcpyDefault;
    copy->element_size = count.text ? count.element_size : 0;
    cudaError_t status = cuchk__enter(&origin);
    if (status == cudaSuccess) status = cuchk__bytes_of(&origin, count, &copy->width);
    if (status != cudaSuccess || cuchk__copy_is_empty(copy)) return cuchk__leave(&origin, status);
    status = cuchk__before_transfer(&origin, transfer);
    if (status == cudaSuccess) status = refuse_device_variables(&origin, transfer);
    if (status == cudaSuccess)
        status = cuchk__after_transfer(&origin, transfer, call_transfer(&origin, transfer, value));
    return cuchk__leave(&origin, status);
}

/* A blocking copy between host and device that has passed every check. It holds until the next free. */
typedef struct proven_copy {
    struct copy_key {
        const volatile void *dst, *src;
        size_t dst_room, src_room;
        cuchk_detail_count count;
        unsigned flags, free_count;
    } key;
    enum cudaMemcpyKind kind;
} proven_copy;

CUCHK__APART static cudaError_t copy_afresh(const struct copy_key *key, int async, cudaStream_t stream,
                                            cuchk_site site, proven_copy *proven) {
    cuchk__transfer transfer = {.copy = {.dst = {.start = (const void *)key->dst, .room = key->dst_room},
                                         .src = {.start = (const void *)key->src, .room = key->src_room}},
                                .is_async = async,
                                .stream = stream};
    cudaError_t status = transfer_for_macro(&transfer, key->count, (fill_value){0}, site);
    bool to_device = transfer.facts[0].pointer.place == CUCHK__ON_DEVICE,
         from_device = transfer.facts[1].pointer.place == CUCHK__ON_DEVICE;
    if (proven && status == cudaSuccess && to_device != from_device &&
        !cuchk__may_be_gpu_memory(transfer.facts[to_device].pointer.address))
        *proven = (proven_copy){*key, to_device ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost};
    return status;
}

/* Loops repeat their copies, and then the driver need not be asked about the pointers again. With the
 * direction given, CUDA refuses a buffer that was freed unseen, instead of taking it for host memory. */
CUCHK__HOT cudaError_t cuchk_detail_copy(volatile void *dst, size_t dst_room, const volatile void *src,
                                         size_t src_room, cuchk_detail_count count, int async,
                                         cudaStream_t stream, cuchk_site site) {
    static CUCHK__THREAD_LOCAL proven_copy recent[16];
    struct copy_key key = {
        dst, src, dst_room, src_room, count, cuchk__flags(), CUCHK__LOAD(&cuchk__free_count)};
    proven_copy *proven = &recent[cuchk__mix((uintptr_t)dst, (uintptr_t)src << 16) % CUCHK__COUNT(recent)];
    cuchk__origin origin = {site, NULL};
    if (async || cuchk__is_per_thread(&origin) || (key.flags & CUCHK__GUARD)) proven = NULL;
    if (!proven || memcmp(&proven->key, &key, sizeof key) != 0)
        return copy_afresh(&key, async, stream, site, proven);

    enum cudaMemcpyKind kind = proven->kind;
    uint64_t journal_end = cuchk__journal_end();
    cudaError_t status = cuchk__enter(&origin);
    if (status != cudaSuccess) return cuchk__leave(&origin, status);
    status = cudaMemcpy((void *)dst, (const void *)src, count.elements * count.element_size, kind);
    if (status == cudaSuccess)
        return cuchk__leave(&origin, kind == cudaMemcpyDeviceToHost
                                         ? cuchk__after_wait(&origin, cudaStreamLegacy, journal_end)
                                         : status);
    if (status != cudaErrorInvalidValue)
        return cuchk__leave(&origin, cuchk__fail(&origin, status, "nothing was copied"));
    cuchk__leave(&origin, status);
    return copy_afresh(&key, async, stream, site, NULL);
}

cudaError_t cuchk_detail_copy_2d(void *dst, size_t dst_room, size_t dst_pitch, const void *src,
                                 size_t src_room, size_t src_pitch, cuchk_detail_count width, size_t height,
                                 cuchk_site site) {
    cuchk__transfer transfer = {.copy = {.dst = {.start = dst, .room = dst_room, .pitch = dst_pitch},
                                         .src = {.start = src, .room = src_room, .pitch = src_pitch},
                                         .height = height,
                                         .depth = 1,
                                         .is_pitched = true}};
    return transfer_for_macro(&transfer, width, (fill_value){0}, site);
}

cudaError_t cuchk_detail_copy_to_symbol(const void *symbol, const void *src, size_t src_room,
                                        cuchk_detail_count count, cuchk_site site) {
    cuchk__transfer transfer = {
        .copy = {.dst = {.start = symbol, .is_symbol = true}, .src = {.start = src, .room = src_room}}};
    return transfer_for_macro(&transfer, count, (fill_value){0}, site);
}

cudaError_t cuchk_detail_copy_from_symbol(void *dst, size_t dst_room, const void *symbol,
                                          cuchk_detail_count count, cuchk_site site) {
    cuchk__transfer transfer = {
        .copy = {.dst = {.start = dst, .room = dst_room}, .src = {.start = symbol, .is_symbol = true}}};
    return transfer_for_macro(&transfer, count, (fill_value){0}, site);
}

cudaError_t cuchk_detail_fill(void *dst, const void *value, cuchk_detail_count count, int async,
                              cudaStream_t stream, cuchk_site site) {
    cuchk__transfer transfer = {.copy = {.dst.start = dst, .src.is_absent = true, .is_fill = true},
                                .is_async = async,
                                .stream = stream};
    return transfer_for_macro(&transfer, count, (fill_value){value, count.element_size}, site);
}
