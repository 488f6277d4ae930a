#include "job.hpp"
#include "gpu_timing.hpp"

#include <cmath>

Job::Job(const Kernel &what, long long elements, const Arrays &arrays)
    : kernel(what), n(elements), width(what.rank == 1 ? n : 1LL << (std::ilogb(n) + 1) / 2),
      height(n / width), described{what.function, what.name, what.params.data(), what.params.size()},
      pointers{arrays.out} {
    for (size_t i = 0; i < kernel.reads_reals.size(); i++)
        pointers.push_back(kernel.reads_reals[i] ? static_cast<void *>(arrays.reals[i]) : arrays.bits[i]);
    args.push_back(const_cast<long long *>(&width));
    if (kernel.rank == 2) args.push_back(const_cast<long long *>(&height));
    for (void *&pointer : pointers) args.push_back(&pointer);
}

cudaFuncAttributes Job::attributes() const {
    cudaFuncAttributes facts{};
    CUCHK(cudaFuncGetAttributes(&facts, kernel.function));
    return facts;
}

int Job::blocks_per_sm(dim3 block) const {
    int blocks = 0;
    CUCHK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel.function,
                                                        static_cast<int>(block.x * block.y), 0));
    return blocks;
}

size_t Job::output_bytes() const {
    return n * kernel.params[kernel.rank].element_size;
}

Shape Job::shape_of(dim3 block, long long blocks) const {
    const size_t wanted = std::max(blocks, 1LL);
    const size_t across = std::min(wanted, cuchk_ceil_div(width, block.x));
    const size_t down = std::min(wanted / across, cuchk_ceil_div(height, block.y));
    return {dim3(across, down), block};
}

cuchk_shape Job::strided() const {
    const cuchk_shape shape = kernel.rank == 1 ? cuchk_strided(n) : cuchk_strided_2d(width, height);
    return attributes().sharedSizeBytes == 0 ? shape : cuchk_block_size(shape, CUCHK_ANY_BLOCK);
}

Shape Job::resolve(cuchk_shape shape) const {
    cuchk_config config{};
    cuchk_resolve(&config, &described, &shape, CUCHK_HERE);
    return {config.grid, config.block};
}

Work Job::raw_launch(Shape shape) const {
    return [this, shape] {
        CUCHK(cudaLaunchKernel(kernel.function, shape.grid, shape.block, args.data(), 0, bench_stream()));
    };
}

Work Job::checked_launch(cuchk_shape shape) const {
    return [this, on_stream = cuchk_stream(shape, bench_stream())] {
        cuchk_launch(&described, &on_stream, args.data(), CUCHK_HERE);
    };
}

const std::vector<Workload> &common_workloads() {
    static std::vector<Workload> workloads;
    if (workloads.empty())
        for (auto add : {add_streaming_workloads, add_irregular_workloads, add_image_workloads})
            add(workloads);
    return workloads;
}
