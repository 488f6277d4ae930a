// Timing kernels by graph replay, so that the host's speed plays no part.
#ifndef CUCHK_BENCH_GPU_TIMING_HPP
#define CUCHK_BENCH_GPU_TIMING_HPP

#include "host_timing.hpp"

#include <cuchk.h>

// The stream that all timed work must use.
cudaStream_t bench_stream();

// Each contender's median microseconds for one launch over `n` elements. They take turns.
std::vector<double> race_on_gpu(const std::vector<Work> &contenders, long long n, size_t rounds = 7);

#endif
