/* Where a thread is in its launch, and the indices that fall to it. */
#ifndef CUCHK_DETAIL_PLACE_CUH
#define CUCHK_DETAIL_PLACE_CUH

#include "../base.h"

namespace cuchk {
namespace detail {

/* a * b + c in one instruction, which signed or 64-bit factors would not give. */
__device__ __forceinline__ long long widen(unsigned cuchk_a, unsigned cuchk_b, unsigned cuchk_c = 0) {
    return static_cast<long long>(static_cast<unsigned long long>(cuchk_a) * cuchk_b + cuchk_c);
}

/* The indices first, first + step, ... of one thread. */
struct stride {
    long long first, step;
};

struct place {
    uint3 thread, block, block_size, grid_size;

    __device__ __forceinline__ int block_thread_id() const {
        return static_cast<int>(thread.x + block_size.x * (thread.y + block_size.y * thread.z));
    }

    __device__ __forceinline__ int block_thread_count() const {
        return static_cast<int>(block_size.x * block_size.y * block_size.z);
    }

    /* The grid's y and z axes have 16 bits each. */
    __device__ __forceinline__ long long block_id() const {
        return widen(block.y + grid_size.y * block.z, grid_size.x, block.x);
    }

    __device__ __forceinline__ long long block_count() const {
        return widen(grid_size.y * grid_size.z, grid_size.x);
    }

    __device__ __forceinline__ long long thread_id() const {
        return block_id() * static_cast<unsigned>(block_thread_count()) +
               static_cast<unsigned>(block_thread_id());
    }

    __device__ __forceinline__ long long thread_count() const {
        return block_count() * static_cast<unsigned>(block_thread_count());
    }

    __device__ __forceinline__ stride along_x() const {
        return {widen(block.x, block_size.x, thread.x), widen(grid_size.x, block_size.x)};
    }

    __device__ __forceinline__ stride along_y() const {
        return {block.y * block_size.y + thread.y, grid_size.y * block_size.y};
    }

    __device__ __forceinline__ stride along_z() const {
        return {block.z * block_size.z + thread.z, grid_size.z * block_size.z};
    }

    /* A 2-D loop deals its rows over both remaining axes, or a 3-D launch would repeat them. */
    __device__ __forceinline__ stride along_y_and_z() const {
        const unsigned cuchk_rows = static_cast<unsigned>(along_y().step);
        return {
            widen(static_cast<unsigned>(along_z().first), cuchk_rows, static_cast<unsigned>(along_y().first)),
            widen(static_cast<unsigned>(along_z().step), cuchk_rows)};
    }
};

__device__ __forceinline__ place here() {
    return {{threadIdx.x, threadIdx.y, threadIdx.z},
            {blockIdx.x, blockIdx.y, blockIdx.z},
            {blockDim.x, blockDim.y, blockDim.z},
            {gridDim.x, gridDim.y, gridDim.z}};
}

#define CUCHK_DETAIL_READ_AXES(axes, name)                                                                   \
    asm volatile("mov.u32 %0, %%" name ".x; mov.u32 %1, %%" name ".y; mov.u32 %2, %%" name ".z;"             \
                 : "=r"((axes).x), "=r"((axes).y), "=r"((axes).z))

/* here(), for a rare branch: the compiler would move plain reads, and all that follows from them, in front
 * of the usual one. */
__device__ __forceinline__ place here_in_branch() {
    place cuchk_read = {};
    CUCHK_DETAIL_READ_AXES(cuchk_read.thread, "tid");
    CUCHK_DETAIL_READ_AXES(cuchk_read.block, "ctaid");
    CUCHK_DETAIL_READ_AXES(cuchk_read.block_size, "ntid");
    CUCHK_DETAIL_READ_AXES(cuchk_read.grid_size, "nctaid");
    return cuchk_read;
}

} // namespace detail
} // namespace cuchk

#endif
