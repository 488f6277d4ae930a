/* The threads that share a row, and the part of it that each holds in registers. */
#ifndef CUCHK_DETAIL_ROW_VALUES_CUH
#define CUCHK_DETAIL_ROW_VALUES_CUH

#include "packs.cuh"
#include "teams.cuh"

namespace cuchk {
namespace detail {

struct row_team {
    static __device__ __forceinline__ bool is_in_warp() {
        return blockDim.x <= warp_lanes && is_power_of_two(blockDim.x);
    }

    static __device__ __forceinline__ lanes its_lanes(const place &cuchk_at) {
        lanes cuchk_team =
            lanes_from(own_lane() - cuchk_at.thread.x, cuchk_at.block_size.x, cuchk_at.thread.x);
        cuchk_team.can_swap = true;
        return cuchk_team;
    }

    static __device__ __forceinline__ int id() {
        return is_in_warp() ? static_cast<int>(threadIdx.x) : here().block_thread_id();
    }

    static __device__ __forceinline__ int count() {
        return is_in_warp() ? static_cast<int>(blockDim.x) : here().block_thread_count();
    }

    /* id(), hidden from the compiler, which would else keep all that follows from it in registers from row to
     * row. */
    static __device__ __forceinline__ int fresh_id() {
        int cuchk_id = id();
        asm volatile("" : "+r"(cuchk_id));
        return cuchk_id;
    }

    /* The rows that fall to this team. */
    static __device__ __forceinline__ stride rows() {
        const unsigned cuchk_teams = is_in_warp() ? blockDim.y * blockDim.z : 1;
        return {here().block_id() * cuchk_teams + (is_in_warp() ? threadIdx.y + blockDim.y * threadIdx.z : 0),
                here().block_count() * cuchk_teams};
    }

    static __device__ __forceinline__ void sync() {
        if (is_in_warp())
            __syncwarp(its_lanes(here_in_branch()).mask);
        else
            __syncthreads();
    }

    /* A barrier whatever the team's size, so that a kernel which is right for long rows is right for short.
     */
    template <class Type, class Op>
    static __device__ __forceinline__ Type reduce(Type cuchk_value, Op cuchk_op, helper_call cuchk_call) {
        if (!is_in_warp()) return block_team::reduce(cuchk_value, cuchk_op, cuchk_call);
        if (__builtin_expect(warp_is_together(), 1)) {
            lanes cuchk_team = its_lanes(here());
            cuchk_team.mask = ~0u;
            __syncwarp();
            return reduce_lanes(cuchk_value, cuchk_op, cuchk_team);
        }
        const lanes cuchk_team = its_lanes(here_in_branch());
        cuchk_call.meet_lanes(cuchk_team);
        __syncwarp(cuchk_team.mask);
        return reduce_lanes(cuchk_value, cuchk_op, cuchk_team);
    }
};

struct over_row {
    static __device__ __forceinline__ unsigned excess() { return 0; }
    static __device__ __forceinline__ stride narrow() { return {row_team::id(), row_team::count()}; }
    static __device__ __forceinline__ stride wide(const place &) { return narrow(); }
};

/* A row is split into aligned packs and the singles at its ends, and both are dealt to the team in turn. A
 * thread holds its first `depth` packs. Whatever else falls to it is read again by each loop. */
template <class Type>
struct row_values {
    static constexpr int length = pack_length(sizeof(Type));
    using own_pack = pack<Type, length>;
    /* At most 32 elements, since a loop's body is compiled for each, and 32 registers. */
    static constexpr int depth =
        sizeof(Type) <= 4 ? CUCHK_DETAIL_HELD_BYTES / 4 / length : CUCHK_DETAIL_HELD_BYTES / sizeof(own_pack);

    const Type *array;
    unsigned count, skip, packs;
    bool is_all_held; /* the usual case, in which one test skips the loops over everything else */
    own_pack held[depth ? depth : 1];

    __device__ __forceinline__ row_values(const Type *cuchk_array, unsigned cuchk_count)
        : array(cuchk_array), count(cuchk_count), skip(lead_in<length>(cuchk_array)),
          packs(can_align(cuchk_array, skip) && count > skip ? (count - skip) / length : 0),
          is_all_held(count == length * held_packs(packs)) {
        const int cuchk_id = row_team::fresh_id();
        /* Registers that are not always written would count as in use from one row to the next. */
#pragma unroll
        for (own_pack &cuchk_one : held) cuchk_one.clear();
#pragma unroll
        for (int cuchk_d = 0; cuchk_d < depth && has_pack(cuchk_d, cuchk_id, packs); cuchk_d++)
            held[cuchk_d].load(place_of(array, cuchk_d, cuchk_id));
    }

    /* Only a type that is larger than its alignment can lie so that no lead-in helps. */
    static __device__ __forceinline__ bool can_align(const Type *cuchk_array, unsigned cuchk_skip) {
        return alignof(Type) == sizeof(Type) || misalignment<length>(cuchk_array, cuchk_skip) == 0;
    }

    static __device__ __forceinline__ unsigned held_packs(unsigned cuchk_packs) {
        const auto cuchk_room = static_cast<unsigned>(depth * row_team::count());
        return cuchk_packs < cuchk_room ? cuchk_packs : cuchk_room;
    }

    static __device__ __forceinline__ bool has_pack(int cuchk_d, int cuchk_id, unsigned cuchk_packs) {
        return cuchk_d * row_team::count() < static_cast<int>(cuchk_packs) - cuchk_id;
    }

    /* A thread's pack number `d`, in this row or one beside it. Counted in packs: from a count of elements
     * nvcc forgets the alignment, and splits the store. */
    template <class Other>
    __device__ __forceinline__ const Other *place_of(const Other *cuchk_row, int cuchk_d,
                                                     int cuchk_id) const {
        const auto *cuchk_packs = reinterpret_cast<const pack<Other, length> *>(cuchk_row + skip);
        return reinterpret_cast<const Other *>(cuchk_packs +
                                               static_cast<unsigned>(cuchk_id + cuchk_d * row_team::count()));
    }

    __device__ __forceinline__ unsigned single_column(unsigned cuchk_k, unsigned cuchk_packs) const {
        return cuchk_k < skip ? cuchk_k : cuchk_k + cuchk_packs * length;
    }
};

template <int Length, class Type>
__device__ __forceinline__ pack<Type, Length> pack_at(const Type *cuchk_from) {
    pack<Type, Length> cuchk_values;
    cuchk_values.load(cuchk_from);
    return cuchk_values;
}

template <int Length, class Out, class Function, class... Packs>
__device__ __forceinline__ void map_pack(const Out *cuchk_to, Function &cuchk_fn, const Packs &...cuchk_in) {
    pack<Out, Length> cuchk_results;
#pragma unroll
    for (int cuchk_k = 0; cuchk_k < Length; cuchk_k++)
        cuchk_results.items[cuchk_k] = cuchk_fn(cuchk_in.items[cuchk_k]...);
    cuchk_results.store(const_cast<Out *>(cuchk_to));
}

template <class Out, class Function, class Type, class... In>
__device__ __forceinline__ void map_row(Out *cuchk_out, Function &&cuchk_fn,
                                        const row_values<Type> &cuchk_row, const In *...cuchk_in) {
    constexpr int cuchk_length = row_values<Type>::length, cuchk_depth = row_values<Type>::depth;
    const int cuchk_id = row_team::fresh_id();
    /* Rows that are shifted against each other go as singles. */
    const unsigned cuchk_packs = total_of(misalignment<cuchk_length>(cuchk_out, cuchk_row.skip),
                                          misalignment<cuchk_length>(cuchk_in, cuchk_row.skip)...) == 0
                                     ? cuchk_row.packs
                                     : 0;
#pragma unroll
    for (int cuchk_d = 0; cuchk_d < cuchk_depth && cuchk_row.has_pack(cuchk_d, cuchk_id, cuchk_packs);
         cuchk_d++)
        map_pack<cuchk_length>(cuchk_row.place_of(cuchk_out, cuchk_d, cuchk_id), cuchk_fn,
                               cuchk_row.held[cuchk_d],
                               pack_at<cuchk_length>(cuchk_row.place_of(cuchk_in, cuchk_d, cuchk_id))...);
    if (__builtin_expect(cuchk_row.is_all_held && cuchk_packs == cuchk_row.packs, 1)) return;
#pragma unroll 1
    for (int cuchk_d = cuchk_depth; cuchk_row.has_pack(cuchk_d, cuchk_id, cuchk_packs); cuchk_d++)
        map_pack<cuchk_length>(cuchk_row.place_of(cuchk_out, cuchk_d, cuchk_id), cuchk_fn,
                               pack_at<cuchk_length>(cuchk_row.place_of(cuchk_row.array, cuchk_d, cuchk_id)),
                               pack_at<cuchk_length>(cuchk_row.place_of(cuchk_in, cuchk_d, cuchk_id))...);
    /* A thread then has other columns than in the row's other loops, so barriers keep those loops apart. */
    if (cuchk_packs != cuchk_row.packs) row_team::sync();
#pragma unroll 1
    for (auto cuchk_k = static_cast<unsigned>(cuchk_id);
         cuchk_k < cuchk_row.count - cuchk_packs * cuchk_length;
         cuchk_k += static_cast<unsigned>(row_team::count())) {
        const unsigned cuchk_c = cuchk_row.single_column(cuchk_k, cuchk_packs);
        cuchk_out[cuchk_c] = cuchk_fn(cuchk_row.array[cuchk_c], cuchk_in[cuchk_c]...);
    }
    if (cuchk_packs != cuchk_row.packs) row_team::sync();
}

/* The state of CUCHK_ROW_FOR_VALUES. Its passes are unrolled: one for the singles, one for the packs that are
 * not held, and one for each that is. */
template <class Type>
struct row_reader {
    using source = row_values<Type>;
    enum { singles = 0, further_packs = 1, first_held = 2, passes = first_held + source::depth };

    static constexpr int length = source::length;

    const source &row;
    const int id = row_team::fresh_id();
    int trip = 0;
    typename source::own_pack loaded;
    /* Still set after the body if it was left by `break`. */
    bool in_body = false;
    bool is_new = true;

    __device__ __forceinline__ explicit row_reader(const source &cuchk_row) : row(cuchk_row) {}

    /* The number of this trip's single or pack. */
    __device__ __forceinline__ unsigned turn() const {
        return static_cast<unsigned>(id + trip * row_team::count());
    }

    __device__ __forceinline__ bool start_pass(int cuchk_pass) {
        trip = cuchk_pass == singles         ? 0
               : cuchk_pass == further_packs ? source::depth
                                             : cuchk_pass - first_held;
        return !in_body && (cuchk_pass < first_held || row.has_pack(trip, id, row.packs));
    }

    __device__ __forceinline__ bool load(int cuchk_pass) {
        if (cuchk_pass >= first_held) return true;
        if (__builtin_expect(row.is_all_held, 1)) return false;
        if (cuchk_pass == singles ? turn() >= row.count - row.packs * length
                                  : !row.has_pack(trip, id, row.packs))
            return false;
        if (cuchk_pass == singles)
            loaded.items[0] = row.array[index(cuchk_pass)];
        else
            loaded.load(row.place_of(row.array, trip, id));
        return true;
    }

    __device__ __forceinline__ bool advance(int cuchk_pass) {
        trip++;
        return !in_body && cuchk_pass < first_held;
    }

    __device__ __forceinline__ bool enter(int cuchk_pass, int cuchk_item) {
        if (in_body || (cuchk_pass == singles && cuchk_item > 0)) return false;
        in_body = true;
        return true;
    }

    __device__ __forceinline__ long long index(int cuchk_pass) const {
        return cuchk_pass == singles ? row.single_column(turn(), row.packs) : row.skip + turn() * length;
    }

    __device__ __forceinline__ const Type &value(int cuchk_pass, int cuchk_item) const {
        return cuchk_pass < first_held ? loaded.items[cuchk_item]
                                       : row.held[cuchk_pass - first_held].items[cuchk_item];
    }
};

template <class Type>
__device__ row_reader<Type> reader_for_row(const row_values<Type> &);
/* A temporary row would be gone before the loop starts. */
template <class Type>
__device__ void reader_for_row(const row_values<Type> &&) = delete;

} // namespace detail
} // namespace cuchk

#endif
