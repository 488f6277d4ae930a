// Linked with cuchk-auto. Prints the microseconds of a wrapped launch and of a raw one; the raw one comes
// from a shared library, which the linker's wrapping does not reach.
#include "host_timing.hpp"
#include "launch_loop.hpp"

#include <cstdio>
#include <cuchk.h>

int main() {
    float *arrays[3];
    for (float *&array : arrays) CUCHK_ALLOC(&array, launch_threads);
    CUCHK_FILL(arrays[1], 1, launch_threads);
    CUCHK_FILL(arrays[2], 2, launch_threads);

    std::vector<Work> contenders;
    for (auto launch : {launch_batch, launch_batch_unwrapped}) {
        contenders.emplace_back([&, launch] { launch(arrays[0], arrays[1], arrays[2]); });
        CUCHK_FILL(arrays[0], 0, launch_threads);
        contenders.back()();
        CUCHK_EXPECT_CLOSE(arrays[0], std::vector<float>(launch_threads, 3).data(), launch_threads, 0, 0);
    }
    const std::vector<double> times = race_on_host(contenders, batches, [] { CUCHK_SYNC(); });
    std::printf("wrapped %f\nraw %f\n", times[0] / calls_per_batch, times[1] / calls_per_batch);
    for (float *&array : arrays) CUCHK_FREE(array);
}
