/** @file
 * What a whole block does together. Every thread of the block must make the call, so none may have
 * returned before it. Any block size works, and calls may follow each other with no barrier between.
 */
#ifndef CUCHK_BLOCK_CUH
#define CUCHK_BLOCK_CUH

#include "detail/shape.h"
#include "loops.cuh"

/** @cond */
namespace cuchk {
namespace detail {

constexpr unsigned warp_lanes = 32;

/* No template, so a kernel has one copy however many types it sums: the host knows it by its size. */
__device__ inline void *block_scratch() {
    __shared__ __align__(16) unsigned char cuchk_bytes[CUCHK_DETAIL_SCRATCH_BYTES];
    return cuchk_bytes;
}

/* Gives lane 0 the sum of the first `terms` lanes. */
template <class Type>
__device__ __forceinline__ Type warp_sum(Type cuchk_sum, unsigned cuchk_mask, unsigned cuchk_lane,
                                         unsigned cuchk_terms) {
#pragma unroll
    for (unsigned cuchk_gap = warp_lanes / 2; cuchk_gap > 0; cuchk_gap /= 2) {
        const Type cuchk_other = __shfl_down_sync(cuchk_mask, cuchk_sum, cuchk_gap);
        if (cuchk_lane + cuchk_gap < cuchk_terms) cuchk_sum = cuchk_sum + cuchk_other;
    }
    return cuchk_sum;
}

/* Gives every lane of a whole warp their sum. */
template <class Type>
__device__ __forceinline__ Type whole_warp_sum(Type cuchk_sum) {
#pragma unroll
    for (int cuchk_gap = warp_lanes / 2; cuchk_gap > 0; cuchk_gap /= 2)
        cuchk_sum = cuchk_sum + __shfl_xor_sync(~0u, cuchk_sum, cuchk_gap);
    return cuchk_sum;
}

/* Each warp adds the parts for itself, which is quicker than waiting for one to do it. */
template <class Type>
__device__ __forceinline__ Type sum_of_whole_warps(Type cuchk_sum) {
    const auto cuchk_thread = static_cast<unsigned>(cuchk_block_thread_id());
    const unsigned cuchk_lane = cuchk_thread % warp_lanes;
    const unsigned cuchk_warps = static_cast<unsigned>(cuchk_block_thread_count()) / warp_lanes;
    Type *cuchk_parts = static_cast<Type *>(block_scratch());

    cuchk_sum = whole_warp_sum(cuchk_sum);
    if (cuchk_lane == 0) cuchk_parts[cuchk_thread / warp_lanes] = cuchk_sum;
    __syncthreads();
    /* Adding -0 changes no number, where +0 would change -0. */
    cuchk_sum = cuchk_lane < cuchk_warps ? cuchk_parts[cuchk_lane] : static_cast<Type>(-0.0f);
    __syncthreads();
    return whole_warp_sum(cuchk_sum);
}

template <class Type>
__device__ __forceinline__ Type sum_with_short_warp(Type cuchk_sum) {
    const auto cuchk_thread = static_cast<unsigned>(cuchk_block_thread_id());
    const auto cuchk_threads = static_cast<unsigned>(cuchk_block_thread_count());
    const unsigned cuchk_lane = cuchk_thread % warp_lanes, cuchk_warp = cuchk_thread / warp_lanes;
    const unsigned cuchk_warps = (cuchk_threads + warp_lanes - 1) / warp_lanes;
    const unsigned cuchk_lanes = cuchk_threads - cuchk_warp * warp_lanes;
    const unsigned cuchk_mask = cuchk_lanes < warp_lanes ? (1u << cuchk_lanes) - 1 : ~0u;

    /* The total has its own place, the same for every type, so the next call's parts cannot overwrite
     * it while a slow warp still reads it. */
    Type *cuchk_total = static_cast<Type *>(block_scratch());
    Type *cuchk_parts = cuchk_total + sizeof(double) / sizeof(Type);

    cuchk_sum = warp_sum(cuchk_sum, cuchk_mask, cuchk_lane, cuchk_lanes);
    if (cuchk_lane == 0) cuchk_parts[cuchk_warp] = cuchk_sum;
    __syncthreads();
    if (cuchk_warp == 0) {
        if (cuchk_lane < cuchk_warps) cuchk_sum = cuchk_parts[cuchk_lane];
        cuchk_sum = warp_sum(cuchk_sum, cuchk_mask, cuchk_lane, cuchk_warps);
        if (cuchk_lane == 0) *cuchk_total = cuchk_sum;
    }
    __syncthreads();
    return *cuchk_total;
}

template <class Type>
__device__ __forceinline__ Type block_sum(Type cuchk_value) {
    static_assert((warp_lanes + 1) * sizeof(Type) <= CUCHK_DETAIL_SCRATCH_BYTES,
                  "cuchk_block_sum adds numbers of at most 8 bytes");
    return cuchk_block_thread_count() % warp_lanes == 0 ? sum_of_whole_warps(cuchk_value)
                                                        : sum_with_short_warp(cuchk_value);
}

/* atomicInc that releases earlier writes and acquires those of earlier callers. */
__device__ __forceinline__ unsigned take_ticket(unsigned *cuchk_ticket, unsigned cuchk_last) {
    unsigned cuchk_taken = 0;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
    asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
                 : "=r"(cuchk_taken)
                 : "l"(cuchk_ticket), "r"(cuchk_last)
                 : "memory");
#else
    __threadfence();
    cuchk_taken = atomicInc(cuchk_ticket, cuchk_last);
    if (cuchk_taken == cuchk_last) __threadfence();
#endif
    return cuchk_taken;
}

} // namespace detail
} // namespace cuchk
/** @endcond */

/** Gives every thread the sum of `value` over its block. Types narrower than `int` add as `int`, so a
 * `bool` counts. The order of additions depends on the block's size alone.
 * @contract Uses 272 bytes of shared memory. The whole block must call it. A barrier.
 */
template <class Type>
__device__ __forceinline__ auto cuchk_block_sum(Type value) -> decltype(value + value) {
    return cuchk::detail::block_sum<decltype(value + value)>(value);
}

/** True in every thread of the last block to arrive, which then sees all that the grid wrote before its
 * calls. Do not read those results through a `const __restrict__` pointer or `__ldg`, whose cache may be
 * stale. In a grid of more than 2^32 blocks it stops the kernel.
 * @param ticket A counter in global memory, zero at the launch. It is zero again afterwards.
 * @contract The ticket belongs to one call of one launch at a time. The whole grid must call it. A barrier
 * for the block; it never waits for other blocks.
 */
__device__ __forceinline__ bool cuchk_last_block(unsigned *ticket) {
    __syncthreads();
    const long long cuchk_others = cuchk_block_count() - 1;
    if (cuchk_others == 0) return true;
    bool cuchk_is_last = false;
    if (cuchk_block_thread_id() == 0) {
        if (cuchk_others > ~0u) __trap();
        /* Ordering is cumulative: with the barriers, one thread's covers the whole block's accesses. */
        cuchk_is_last =
            cuchk::detail::take_ticket(ticket, static_cast<unsigned>(cuchk_others)) == cuchk_others;
    }
    return __syncthreads_or(cuchk_is_last) != 0;
}

#endif
