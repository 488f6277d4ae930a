// Kernels that the rule behind cuchk_strided was not fitted on. One that is used to adjust the rule must move
// to the applied workloads.
#ifndef CUCHK_BENCH_HELD_OUT_HPP
#define CUCHK_BENCH_HELD_OUT_HPP

#include "job.hpp"

std::vector<Workload> held_out_workloads();

#endif
