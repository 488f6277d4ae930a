/* Reductions and scans over neighbouring lanes of a warp, for any trivially copyable type. */
#ifndef CUCHK_DETAIL_LANES_CUH
#define CUCHK_DETAIL_LANES_CUH

#include "../feature.h"
#include "operators.cuh"
#include "place.cuh"

namespace cuchk {
namespace detail {

constexpr unsigned warp_lanes = 32;

__device__ __forceinline__ bool is_power_of_two(unsigned cuchk_count) {
    return (cuchk_count & (cuchk_count - 1)) == 0;
}

/* The lanes `first` to `first + count - 1`, of which this thread is number `rank`. If `count` is a power of
 * two, `first` is a multiple of it. `mask` names them, or the whole warp if that is known to be here. */
struct lanes {
    unsigned first, count, rank, mask;
    bool can_swap; /* `count` is a power of two */
};

__device__ __forceinline__ lanes lanes_from(unsigned cuchk_first, unsigned cuchk_count, unsigned cuchk_rank) {
    return {cuchk_first, cuchk_count, cuchk_rank, ~0u >> (warp_lanes - cuchk_count) << cuchk_first,
            is_power_of_two(cuchk_count)};
}

__device__ __forceinline__ unsigned own_lane() {
    unsigned cuchk_lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(cuchk_lane));
    return cuchk_lane;
}

__device__ __forceinline__ lanes whole_warp() {
    return {0, warp_lanes, own_lane(), ~0u, true};
}

/* The last warp of a block may have fewer lanes. */
__device__ __forceinline__ lanes own_warp(const place &cuchk_at) {
    const auto cuchk_thread = static_cast<unsigned>(cuchk_at.block_thread_id());
    const unsigned cuchk_rest = static_cast<unsigned>(cuchk_at.block_thread_count()) - (cuchk_thread & ~31u);
    return lanes_from(0, cuchk_rest < warp_lanes ? cuchk_rest : warp_lanes, cuchk_thread % warp_lanes);
}

/* Shuffles are several times quicker with a mask that the compiler knows, so callers keep a branch for that.
 */
__device__ __forceinline__ bool warp_is_together() {
    return __activemask() == ~0u;
}

/* A shuffle moves four bytes, so a value goes word by word. */
template <class Type, class Shuffle>
__device__ __forceinline__ Type shuffle_words(Type cuchk_value, Shuffle cuchk_shuffle) {
    unsigned cuchk_words[(sizeof(Type) + 3) / 4] = {};
    memcpy(cuchk_words, &cuchk_value, sizeof(Type));
#pragma unroll
    for (unsigned &cuchk_word : cuchk_words) cuchk_word = cuchk_shuffle(cuchk_word);
    memcpy(static_cast<void *>(&cuchk_value), cuchk_words, sizeof(Type));
    return cuchk_value;
}

template <class Type>
__device__ __forceinline__ Type value_in_rank(Type cuchk_value, unsigned cuchk_rank, lanes cuchk_team) {
    return shuffle_words(cuchk_value, [=](unsigned cuchk_word) {
        return __shfl_sync(cuchk_team.mask, cuchk_word, static_cast<int>(cuchk_team.first + cuchk_rank));
    });
}

/* Lanes swap values with ever farther partners, and all end with the result. `count` is a power of two. */
template <class Type, class Op>
__device__ __forceinline__ Type reduce_by_swaps(Type cuchk_value, Op cuchk_op, unsigned cuchk_mask,
                                                unsigned cuchk_count) {
#ifndef __clang__ /* It merges the two limits, and then warns that it cannot unroll the loop. */
#pragma unroll
#endif
    for (unsigned cuchk_gap = 1; cuchk_gap < warp_lanes; cuchk_gap *= 2) {
        if (cuchk_gap >= cuchk_count) break;
        cuchk_value =
            cuchk_op(cuchk_value, shuffle_words(cuchk_value, [=](unsigned cuchk_word) {
                         return __shfl_xor_sync(cuchk_mask, cuchk_word, static_cast<int>(cuchk_gap));
                     }));
    }
    return cuchk_value;
}

/* Gives each lane the reduction of the values up to its own, with earlier ones on the operator's left. */
template <class Type, class Op>
__device__ __forceinline__ Type scan_lanes(Type cuchk_value, Op &cuchk_op, lanes cuchk_team) {
    for (unsigned cuchk_gap = 1; cuchk_gap < cuchk_team.count; cuchk_gap *= 2) {
        const bool cuchk_has_earlier = cuchk_team.rank >= cuchk_gap;
        const Type cuchk_earlier =
            value_in_rank(cuchk_value, cuchk_has_earlier ? cuchk_team.rank - cuchk_gap : 0, cuchk_team);
        if (cuchk_has_earlier) cuchk_value = cuchk_op(cuchk_earlier, cuchk_value);
    }
    return cuchk_value;
}

/* From the results of a scan to those of the lane before; the first lane gets `first`. */
template <class Type>
__device__ __forceinline__ Type shift_lanes(Type cuchk_value, Type cuchk_first, lanes cuchk_team) {
    const Type cuchk_earlier =
        value_in_rank(cuchk_value, cuchk_team.rank ? cuchk_team.rank - 1 : 0, cuchk_team);
    return cuchk_team.rank ? cuchk_earlier : cuchk_first;
}

/* Gives every lane the result. */
template <class Type, class Op>
__device__ __forceinline__ Type reduce_lanes(Type cuchk_value, Op &cuchk_op, lanes cuchk_team) {
    if (__is_base_of(commutes, Op) && cuchk_team.can_swap)
        return reduce_by_swaps<Type, Op &>(cuchk_value, cuchk_op, cuchk_team.mask, cuchk_team.count);
    return value_in_rank(scan_lanes(cuchk_value, cuchk_op, cuchk_team), cuchk_team.count - 1, cuchk_team);
}

/* From sm_80 on, one instruction reduces 32-bit integers. It takes all the lanes of its mask. */
#if defined(__CUDA_ARCH__) && CUCHK_ARCH_HAS(CUCHK_FEATURE_WARP_REDUCE)
#define CUCHK_DETAIL_NATIVE_REDUCE(type, op, native)                                                         \
    __device__ __forceinline__ type reduce_lanes(type cuchk_value, op &, lanes cuchk_team) {                 \
        return native(lanes_from(cuchk_team.first, cuchk_team.count, 0).mask, cuchk_value);                  \
    }
CUCHK_DETAIL_NATIVE_REDUCE(int, plus, __reduce_add_sync)
CUCHK_DETAIL_NATIVE_REDUCE(int, extreme<false>, __reduce_min_sync)
CUCHK_DETAIL_NATIVE_REDUCE(int, extreme<true>, __reduce_max_sync)
CUCHK_DETAIL_NATIVE_REDUCE(unsigned, plus, __reduce_add_sync)
CUCHK_DETAIL_NATIVE_REDUCE(unsigned, extreme<false>, __reduce_min_sync)
CUCHK_DETAIL_NATIVE_REDUCE(unsigned, extreme<true>, __reduce_max_sync)
#endif

} // namespace detail
} // namespace cuchk

#endif
