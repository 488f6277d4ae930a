// cuchk's loops against hand-written ones, each with the shape that cuchk_strided gives its kernel.
#include "gpu_timing.hpp"
#include "results.hpp"
#include "sections.hpp"
#include "sweep.hpp"

#include <deque>

namespace {

const Row rows_by_rank[] = {{"CUCHK_FOR", "best loop by hand"}, {"CUCHK_FOR_2D", "best loop by hand"}};

void compare(const Workload &workload, long long n, const Arrays &arrays, std::FILE *file) {
    std::deque<Job> jobs;
    for (const Kernel &kernel : workload.by_hand) jobs.emplace_back(kernel, n, arrays);
    const Job &ours = jobs.emplace_back(workload.with_cuchk, n, arrays);
    std::vector<Work> launches(jobs.size());
    for (size_t i = 0; i < jobs.size(); i++) launches[i] = jobs[i].checked_launch(jobs[i].strided());

    arrays.expect_same_output(ours.kernel.name, ours.output_bytes(), launches);
    const std::vector<double> times = race_on_gpu(launches, n);
    record(rows_by_rank[ours.kernel.rank - 1], ours.kernel.name, n, times.back(),
           *std::min_element(times.begin(), times.end() - 1));

    const char *styles[] = {"int_loop", "int_stride_loop", "size_t_loop", "cuchk_loop"};
    for (size_t i = 0; i < jobs.size(); i++)
        write_point(file, styles[i], jobs[i], jobs[i].resolve(jobs[i].strided()), times[i]);
}

} // namespace

void measure_loops(const Settings &settings) {
    const Arrays arrays(settings.largest());
    for (const Workload &workload : common_workloads())
        for (long long n : settings.sizes(4)) compare(workload, n, arrays, settings.sweep_file);
}
