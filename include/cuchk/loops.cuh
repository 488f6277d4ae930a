/** @file
 * Thread numbers and stride loops.
 *
 * Every loop visits each index exactly once, for any count, grid and block; a count below 1 visits none.
 * Indices are `long long`. Each loop is one statement that evaluates its counts once: `break` leaves all
 * of it, `continue` goes to the thread's next index, and loops nest.
 */
#ifndef CUCHK_LOOPS_CUH
#define CUCHK_LOOPS_CUH

#include "base.h"

/** This thread's number in its block, x fastest. Warps are made of 32 consecutive numbers.
 * @contract Owns nothing. Any thread may call it alone. No barrier.
 */
__device__ __forceinline__ int cuchk_block_thread_id() {
    return static_cast<int>(threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z));
}

/** The threads in a block.
 * @contract Owns nothing. Any thread may call it alone. No barrier.
 */
__device__ __forceinline__ int cuchk_block_thread_count() {
    return static_cast<int>(blockDim.x * blockDim.y * blockDim.z);
}

/** @cond */
namespace cuchk {
namespace detail {

/* a * b + c in one instruction, which signed or 64-bit factors would not give. */
__device__ __forceinline__ long long widen(unsigned cuchk_a, unsigned cuchk_b, unsigned cuchk_c = 0) {
    return static_cast<long long>(static_cast<unsigned long long>(cuchk_a) * cuchk_b + cuchk_c);
}

} // namespace detail
} // namespace cuchk
/** @endcond */

/** This block's number in the grid, x fastest.
 * @contract Owns nothing. Any thread may call it alone. No barrier.
 */
__device__ __forceinline__ long long cuchk_block_id() {
    /* The y and z axes have 16 bits each. */
    return cuchk::detail::widen(blockIdx.y + gridDim.y * blockIdx.z, gridDim.x, blockIdx.x);
}

/** The blocks in the grid.
 * @contract Owns nothing. Any thread may call it alone. No barrier.
 */
__device__ __forceinline__ long long cuchk_block_count() {
    return cuchk::detail::widen(gridDim.y * gridDim.z, gridDim.x);
}

/** This thread's number in the grid; each block has consecutive numbers.
 * @contract Owns nothing. Any thread may call it alone. No barrier.
 */
__device__ __forceinline__ long long cuchk_thread_id() {
    return cuchk_block_id() * static_cast<unsigned>(cuchk_block_thread_count()) +
           static_cast<unsigned>(cuchk_block_thread_id());
}

/** The threads in the grid.
 * @contract Owns nothing. Any thread may call it alone. No barrier.
 */
__device__ __forceinline__ long long cuchk_thread_count() {
    return cuchk_block_count() * static_cast<unsigned>(cuchk_block_thread_count());
}

/** @cond */
namespace cuchk {
namespace detail {

/* The indices first, first + step, ... of one thread. */
struct stride {
    long long first, step;
};

__device__ __forceinline__ stride over_grid() {
    return {cuchk_thread_id(), cuchk_thread_count()};
}

__device__ __forceinline__ stride over_block() {
    return {cuchk_block_thread_id(), cuchk_block_thread_count()};
}

__device__ __forceinline__ stride over_tiles() {
    return {cuchk_thread_id() - cuchk_block_thread_id(), cuchk_thread_count()};
}

__device__ __forceinline__ stride over_x() {
    return {widen(blockIdx.x, blockDim.x, threadIdx.x), widen(gridDim.x, blockDim.x)};
}

__device__ __forceinline__ stride over_y() {
    return {blockIdx.y * blockDim.y + threadIdx.y, gridDim.y * blockDim.y};
}

__device__ __forceinline__ stride over_z() {
    return {blockIdx.z * blockDim.z + threadIdx.z, gridDim.z * blockDim.z};
}

/* A 2-D loop deals its rows over both remaining axes, or a 3-D launch would repeat them. */
__device__ __forceinline__ stride over_y_and_z() {
    const unsigned cuchk_rows = static_cast<unsigned>(over_y().step);
    return {widen(static_cast<unsigned>(over_z().first), cuchk_rows, static_cast<unsigned>(over_y().first)),
            widen(static_cast<unsigned>(over_z().step), cuchk_rows)};
}

/* The compiler unrolls a loop, and so overlaps its loads, only if it knows the number of trips at entry,
 * which for a stride loop takes a 64-bit division in every thread. So a loop goes in rounds: of four trips
 * while that many are left, and then of one. */
struct rounds {
    static constexpr int length = 4;
    long long index, step, end;
    /* An int would have ptxas unroll sixteen times more, and spend registers on code that never runs. */
    unsigned char trips = 0;

    __device__ __forceinline__ rounds(stride cuchk_walk, long long cuchk_end)
        : index(cuchk_walk.first), step(cuchk_walk.step), end(cuchk_end) {}

    __device__ __forceinline__ bool next_round() {
        /* Trips left over mean that the body broke out. */
        if (trips != 0 || index >= end) return false;
        trips = index < end - (length - 1) * step ? length : 1;
        return true;
    }

    __device__ __forceinline__ void next_trip(long long &cuchk_copy) {
        trips--;
        cuchk_copy = index += step;
    }
};

/* Steps an inner axis; true when it starts over, and the next axis has to step. */
__device__ __forceinline__ bool wraps(long long &cuchk_index, stride cuchk_walk, long long cuchk_end) {
    cuchk_index += cuchk_walk.step;
    if (cuchk_index < cuchk_end) return false;
    cuchk_index = cuchk_walk.first;
    return true;
}

} // namespace detail
} // namespace cuchk

/* Named after the index, so that nested loops shadow nothing. */
#define CUCHK_DETAIL_END(i) cuchk_detail_end_##i
#define CUCHK_DETAIL_STATE(i) cuchk_detail_state_##i

#define CUCHK_DETAIL_FOR(i, n, walk)                                                                         \
    for (::cuchk::detail::rounds CUCHK_DETAIL_STATE(i)(walk, static_cast<long long>(n));                     \
         CUCHK_DETAIL_STATE(i).next_round();)                                                                \
        for (long long i = CUCHK_DETAIL_STATE(i).index; CUCHK_DETAIL_STATE(i).trips != 0;                    \
             CUCHK_DETAIL_STATE(i).next_trip(i))
/** @endcond */

/** Runs the statement that follows for each `i` in `[0, n)`, spread over the grid. Launch with
 * cuchk_strided().
 * @contract Every thread of the grid must reach it, with the same `n`. No barrier, and none may be in the
 * body, since threads make different numbers of trips.
 */
#define CUCHK_FOR(i, n) CUCHK_DETAIL_FOR(i, n, ::cuchk::detail::over_grid())

/** CUCHK_FOR spread over one block: each block that reaches it visits all of `[0, n)`.
 * @contract Every thread of the block must reach it, with the same `n`. No barrier, and none in the body.
 */
#define CUCHK_BLOCK_FOR(i, n) CUCHK_DETAIL_FOR(i, n, ::cuchk::detail::over_block())

/** Deals `[0, n)` to the blocks in tiles of one element per thread; `base` is the tile's first index. A
 * thread's own is `base + cuchk_block_thread_id()`, which may be `n` or more in the last tile.
 * @contract Every thread of the grid must reach it, with the same `n`. A block makes its trips together,
 * so the body may hold barriers.
 */
#define CUCHK_FOR_TILES(base, n) CUCHK_DETAIL_FOR(base, n, ::cuchk::detail::over_tiles())

/** Runs the statement that follows for each `x` in `[0, width)` and `y` in `[0, height)`. The launch's x
 * axis takes `x`, and its other two take `y`. Do not assign to either. Launch with cuchk_strided_2d().
 * @contract As for CUCHK_FOR.
 */
#define CUCHK_FOR_2D(x, y, width, height)                                                                    \
    for (long long                                                                                           \
             CUCHK_DETAIL_END(x) = static_cast<long long>(width),                                            \
             CUCHK_DETAIL_END(y) = static_cast<long long>(height), x = ::cuchk::detail::over_x().first,      \
             y = x < CUCHK_DETAIL_END(x) ? ::cuchk::detail::over_y_and_z().first : CUCHK_DETAIL_END(y);      \
         y < CUCHK_DETAIL_END(y);                                                                            \
         y += ::cuchk::detail::wraps(x, ::cuchk::detail::over_x(), CUCHK_DETAIL_END(x))                      \
                  ? ::cuchk::detail::over_y_and_z().step                                                     \
                  : 0)

/** CUCHK_FOR_2D with a third index, each on its own axis of the launch. Launch with cuchk_strided_3d().
 * @contract As for CUCHK_FOR.
 */
#define CUCHK_FOR_3D(x, y, z, width, height, depth)                                                          \
    for (long long CUCHK_DETAIL_END(x) = static_cast<long long>(width),                                      \
                   CUCHK_DETAIL_END(y) = static_cast<long long>(height),                                     \
                   CUCHK_DETAIL_END(z) = static_cast<long long>(depth), x = ::cuchk::detail::over_x().first, \
                   y = ::cuchk::detail::over_y().first,                                                      \
                   z = x < CUCHK_DETAIL_END(x) && y < CUCHK_DETAIL_END(y) ? ::cuchk::detail::over_z().first  \
                                                                          : CUCHK_DETAIL_END(z);             \
         z < CUCHK_DETAIL_END(z);                                                                            \
         z += ::cuchk::detail::wraps(x, ::cuchk::detail::over_x(), CUCHK_DETAIL_END(x)) &&                   \
                      ::cuchk::detail::wraps(y, ::cuchk::detail::over_y(), CUCHK_DETAIL_END(y))              \
                  ? ::cuchk::detail::over_z().step                                                           \
                  : 0)

#endif
