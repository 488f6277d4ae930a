// An ordinary program, to be run plain and under guard. Prints each kernel's microseconds.
#include "gpu_timing.hpp"
#include "job.hpp"

#include <cstdio>

int main() {
    constexpr long long n = 1LL << 25;
    constexpr int launches = 4;
    const Arrays arrays(n);
    for (const Workload &workload : common_workloads()) {
        const Job job(workload.with_cuchk, n, arrays);
        const Work launch = job.checked_launch(job.strided());
        // Loads the kernel, and keeps the GPU busy while the timed launches are queued.
        launch();
        launch();
        cuchk_timer timer;
        float milliseconds = 0;
        CUCHK_TIMER_START(&timer, bench_stream());
        for (int i = 0; i < launches; i++) launch();
        CUCHK_TIMER_STOP(&timer, &milliseconds);
        std::printf("%s %f\n", job.kernel.name, 1000.0 * milliseconds / launches);
    }
}
