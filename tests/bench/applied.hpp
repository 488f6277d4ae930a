// Kernels from applications. The rule behind cuchk_strided was fitted on these and on the common workloads.
//
// Outputs are compared bit for bit, so products are fused by hand and atomic sums are of integers.
#ifndef CUCHK_BENCH_APPLIED_HPP
#define CUCHK_BENCH_APPLIED_HPP

#include "job.hpp"

void add_applied_image(std::vector<Workload> &workloads);
void add_applied_learning(std::vector<Workload> &workloads);
void add_applied_records(std::vector<Workload> &workloads);
void add_applied_simulation(std::vector<Workload> &workloads);

inline std::vector<Workload> applied_workloads() {
    std::vector<Workload> workloads;
    for (auto add : {add_applied_learning, add_applied_simulation, add_applied_records, add_applied_image})
        add(workloads);
    return workloads;
}

#endif
