/* The state of the stride loops. */
#ifndef CUCHK_DETAIL_PASSES_CUH
#define CUCHK_DETAIL_PASSES_CUH

#include "place.cuh"

namespace cuchk {
namespace detail {

/* 64-bit arithmetic and the y and z registers are most of what a short loop costs. So each loop is compiled
 * in passes: narrow ones, in 32 bits, for the usual launch, and a wide one for all others. Those that do not
 * apply make no trips.
 *
 * With a count below 2^31 and a step below 2^29, a narrow index can look three steps ahead without wrapping.
 * These return zero if that holds, so that one test serves for all. */
__device__ __forceinline__ unsigned count_excess(long long cuchk_count) {
    const auto cuchk_bits = static_cast<unsigned long long>(cuchk_count);
    return static_cast<unsigned>(cuchk_bits >> 32) | static_cast<unsigned>(cuchk_bits) >> 31;
}

__device__ __forceinline__ unsigned plane_excess() {
    return gridDim.x >> 19 | (gridDim.z | blockDim.z) >> 1;
}

__device__ __forceinline__ unsigned line_excess() {
    return plane_excess() | (gridDim.y | blockDim.y) >> 1;
}

/* The ways to deal out one axis. narrow() equals wide() if excess() is zero. */
struct over_grid {
    static __device__ __forceinline__ unsigned excess() { return line_excess(); }
    static __device__ __forceinline__ stride narrow() { return here().along_x(); }
    static __device__ __forceinline__ stride wide(const place &cuchk_at) {
        return {cuchk_at.thread_id(), cuchk_at.thread_count()};
    }
};

struct over_tiles {
    static __device__ __forceinline__ unsigned excess() { return line_excess(); }
    static __device__ __forceinline__ stride narrow() {
        return {blockIdx.x * blockDim.x, here().along_x().step};
    }
    static __device__ __forceinline__ stride wide(const place &cuchk_at) {
        return {cuchk_at.thread_id() - cuchk_at.block_thread_id(), cuchk_at.thread_count()};
    }
};

struct over_block {
    static __device__ __forceinline__ unsigned excess() { return 0; }
    static __device__ __forceinline__ stride narrow() { return wide(here()); }
    static __device__ __forceinline__ stride wide(const place &cuchk_at) {
        return {cuchk_at.block_thread_id(), cuchk_at.block_thread_count()};
    }
};

/* The compiler unrolls a loop, and so overlaps its loads, only if it knows the number of trips at entry,
 * which for a stride loop takes a division in every thread. So a loop goes in rounds: of four trips while
 * that many are left, and then of one. */
template <class Walk>
struct rounds {
    enum { narrow_fours, narrow_ones, wide, passes };
    static constexpr int length = 4;

    long long end;
    bool is_narrow = (Walk::excess() | count_excess(end)) == 0;
    unsigned narrow_index = static_cast<unsigned>(Walk::narrow().first);
    unsigned narrow_step = static_cast<unsigned>(Walk::narrow().step);
    unsigned narrow_end = is_narrow ? static_cast<unsigned>(end) : 0;
    stride wide_walk = {0, 0};
    int pass = 0;
    /* Still set after a round if the body was left by `break`. An int would have ptxas unroll sixteen times
     * more, and spend registers on code that never runs. */
    unsigned char trips = 0;

    __device__ __forceinline__ explicit rounds(long long cuchk_end) : end(cuchk_end) {}

    __device__ __forceinline__ bool start_pass() {
        if (pass != wide) return true;
        if (is_narrow) return false;
        wide_walk = Walk::wide(here_in_branch());
        return true;
    }

    __device__ __forceinline__ bool next_round() {
        if (trips != 0) return false;
        if (pass == wide) {
            if (wide_walk.first >= end) return false;
            trips = wide_walk.first < end - (length - 1) * wide_walk.step ? length : 1;
            return true;
        }
        const unsigned char cuchk_trips = pass == narrow_fours ? length : 1;
        if (narrow_index + (cuchk_trips - 1u) * narrow_step >= narrow_end) return false;
        trips = cuchk_trips;
        return true;
    }

    __device__ __forceinline__ long long index() const {
        return pass == wide ? wide_walk.first : narrow_index;
    }

    __device__ __forceinline__ void next_trip(long long &cuchk_copy) {
        trips--;
        if (pass == wide)
            wide_walk.first += wide_walk.step;
        else
            narrow_index += narrow_step;
        cuchk_copy = index();
    }
};

/* Steps an inner axis; true when it starts over, and the next axis has to step. */
__device__ __forceinline__ bool wraps(long long &cuchk_index, stride cuchk_walk, long long cuchk_end) {
    cuchk_index += cuchk_walk.step;
    if (cuchk_index < cuchk_end) return false;
    cuchk_index = cuchk_walk.first;
    return true;
}

/* The state of CUCHK_FOR_2D. Its narrow pass is for a launch as wide as the plane, where a thread has at
 * most one column. */
struct plane {
    enum { narrow, wide, passes };

    long long width, height;
    bool is_narrow = (plane_excess() | count_excess(width | height)) == 0 &&
                     static_cast<unsigned>(width) <= gridDim.x * blockDim.x;
    stride across = {blockIdx.x * blockDim.x + threadIdx.x, 0}, down = here().along_y();
    unsigned narrow_height = is_narrow && static_cast<unsigned>(across.first) < static_cast<unsigned>(width)
                                 ? static_cast<unsigned>(height)
                                 : 0;
    int pass = 0;

    __device__ __forceinline__ plane(long long cuchk_width, long long cuchk_height)
        : width(cuchk_width), height(cuchk_height) {}

    /* At most one pass makes trips, so `break` has only that one to leave. */
    __device__ __forceinline__ bool start_pass() {
        if (pass != wide) return true;
        if (is_narrow) return false;
        const place cuchk_at = here_in_branch();
        across = cuchk_at.along_x();
        down = cuchk_at.along_y_and_z();
        if (across.first >= width) down.first = height;
        return true;
    }

    __device__ __forceinline__ bool has_row(long long cuchk_y) const {
        return pass == wide ? cuchk_y < height : static_cast<unsigned>(cuchk_y) < narrow_height;
    }

    __device__ __forceinline__ void next_trip(long long &cuchk_x, long long &cuchk_y) {
        if (pass == narrow)
            cuchk_y = static_cast<unsigned>(cuchk_y + down.step);
        else if (wraps(cuchk_x, across, width))
            cuchk_y += down.step;
    }
};

} // namespace detail
} // namespace cuchk

#endif
