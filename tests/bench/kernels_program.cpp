// An ordinary program under cuchk-auto. Prints each kernel's microseconds and a checksum of its output, and
// the bytes of device memory in use. Any report ends it.
#include "classics.hpp"
#include "gpu_timing.hpp"
#include "job.hpp"
#include "plain_cuda.hpp"

#include <cmath>

namespace {

void stop_at_report(const cuchk_report *report, void * /*user*/) {
    require(report->severity == CUCHK_SEVERITY_NOTE, report->text);
}

size_t bytes_in_use() {
    size_t free_bytes = 0, total_bytes = 0;
    CUCHK(cudaMemGetInfo(&free_bytes, &total_bytes));
    return total_bytes - free_bytes;
}

void measure(const Launch &launch, const Arrays &arrays) {
    constexpr int rounds = 2, launches = 4;
    // As many bits as a double holds, since that is how the lines are read.
    std::printf("checksum:%s %llu\n", launch.name,
                arrays.checksum_of(launch.work, launch.output_bytes) >> 11);
    float least = INFINITY;
    for (int round = 0; round < rounds; round++) {
        // Keeps the GPU busy while the timed launches are queued.
        launch.work();
        cuchk_timer timer;
        float milliseconds = 0;
        CUCHK_TIMER_START(&timer, bench_stream());
        for (int i = 0; i < launches; i++) launch.work();
        CUCHK_TIMER_STOP(&timer, &milliseconds);
        least = std::min(least, milliseconds);
    }
    std::printf("time:%s %f\n", launch.name, 1000.0 * least / launches);
}

} // namespace

// With any argument, the arrays are smaller.
int main(int argc, char ** /*argv*/) {
    const int n = argc > 1 ? 1 << 18 : 1 << 25;
    cuchk_set_handler(stop_at_report, nullptr);
    std::printf("bytes:before %zu\n", bytes_in_use());
    const Arrays arrays(n, 1);
    for (const Workload &workload : common_workloads()) {
        const Job job(workload.with_cuchk, n, arrays);
        measure({job.kernel.name, job.output_bytes(), job.checked_launch(job.strided())}, arrays);
    }
    for (const Launch &launch : classic_launches(arrays, n)) measure(launch, arrays);
    CUCHK_SYNC();
    std::printf("bytes:after %zu\n", bytes_in_use());
}
