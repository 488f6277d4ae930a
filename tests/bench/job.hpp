// Kernels with their types erased, so that one harness runs them all.
#ifndef CUCHK_BENCH_JOB_HPP
#define CUCHK_BENCH_JOB_HPP

#include "arrays.hpp"

#include <cuchk.h>
#include <type_traits>

// Takes a count, or a width and a height, then the output and the inputs.
struct Kernel {
    const char *name;
    const void *function;
    int rank;
    std::vector<cuchk_param> params;
    std::vector<bool> reads_reals;
};

template <class Out, class... In>
Kernel describe(const char *name, const void *function, int rank) {
    Kernel kernel{name, function, rank, {}, {std::is_floating_point_v<In>...}};
    kernel.params.assign(rank, {CUCHK_PARAM_INTEGER, sizeof(long long), 0});
    for (size_t size : {sizeof(Out), sizeof(In)...})
        kernel.params.push_back({CUCHK_PARAM_POINTER, sizeof(void *), static_cast<unsigned>(size)});
    return kernel;
}

template <class Out, class... In>
Kernel describe(const char *name, void (*function)(long long, Out *, const In *...)) {
    return describe<Out, In...>(name, reinterpret_cast<const void *>(function), 1);
}

template <class Out, class... In>
Kernel describe(const char *name, void (*function)(long long, long long, Out *, const In *...)) {
    return describe<Out, In...>(name, reinterpret_cast<const void *>(function), 2);
}

struct Shape {
    dim3 grid, block;
};

// A kernel with its arguments, for a power of two of elements. The Work that it gives refers to it.
class Job {
  public:
    const Kernel &kernel;
    const long long n, width, height;

    Job(const Kernel &what, long long elements, const Arrays &arrays);
    Job(const Job &) = delete;
    Job &operator=(const Job &) = delete;

    cudaFuncAttributes attributes() const;
    int blocks_per_sm(dim3 block) const;
    size_t output_bytes() const;

    // About `blocks` blocks, rows first, but no more than give each thread one element.
    Shape shape_of(dim3 block, long long blocks) const;
    cuchk_shape strided() const;
    Shape resolve(cuchk_shape shape) const;

    Work raw_launch(Shape shape) const;
    Work checked_launch(cuchk_shape shape) const;

  private:
    cuchk_kernel described;
    std::vector<void *> pointers;
    mutable std::vector<void *> args;
};

// The same work under CUCHK_FOR or CUCHK_FOR_2D, and under each hand-written loop.
struct Workload {
    Kernel with_cuchk;
    std::vector<Kernel> by_hand;
};

void add_streaming_workloads(std::vector<Workload> &workloads);
void add_irregular_workloads(std::vector<Workload> &workloads);
void add_image_workloads(std::vector<Workload> &workloads);
// The kernels that most sections use.
const std::vector<Workload> &common_workloads();

#endif
