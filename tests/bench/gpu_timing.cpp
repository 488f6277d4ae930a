#include "gpu_timing.hpp"

namespace {

// Enough that a replay outlasts the host's queueing of the next.
int launches_per_replay(long long n) {
    return static_cast<int>(std::clamp((1LL << 25) / n, 1LL, 32LL));
}

cudaGraphExec_t capture(const Work &launch, int launches) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    CUCHK(cudaStreamBeginCapture(bench_stream(), cudaStreamCaptureModeRelaxed));
    for (int i = 0; i < launches; i++) launch();
    CUCHK(cudaStreamEndCapture(bench_stream(), &graph));
    CUCHK(cudaGraphInstantiate(&replay, graph, 0));
    CUCHK(cudaGraphUpload(replay, bench_stream()));
    CUCHK(cudaGraphDestroy(graph));
    return replay;
}

} // namespace

cudaStream_t bench_stream() {
    static cudaStream_t stream;
    if (stream == nullptr) CUCHK(cudaStreamCreate(&stream));
    return stream;
}

std::vector<double> race_on_gpu(const std::vector<Work> &contenders, long long n, size_t rounds) {
    const int launches = launches_per_replay(n);
    const size_t count = contenders.size();
    std::vector<cudaGraphExec_t> replays(count);
    for (size_t who = 0; who < count; who++) replays[who] = capture(contenders[who], launches);
    std::vector<cudaEvent_t> marks(rounds * count + 1);
    for (cudaEvent_t &mark : marks) CUCHK(cudaEventCreate(&mark));

    // Untimed replays warm the cache and give the host a head start.
    for (int i = 0; i < (launches > 1 ? 4 : 1); i++) CUCHK(cudaGraphLaunch(replays.back(), bench_stream()));
    CUCHK(cudaEventRecord(marks[0], bench_stream()));
    for (size_t turn = 0; turn < rounds * count; turn++) {
        CUCHK(cudaGraphLaunch(replays[turn % count], bench_stream()));
        CUCHK(cudaEventRecord(marks[turn + 1], bench_stream()));
    }
    CUCHK_SYNC();

    std::vector<double> medians;
    for (size_t who = 0; who < count; who++) {
        std::vector<double> samples;
        for (size_t turn = who; turn < rounds * count; turn += count) {
            float milliseconds = 0;
            CUCHK(cudaEventElapsedTime(&milliseconds, marks[turn], marks[turn + 1]));
            samples.push_back(1000.0 * milliseconds / launches);
        }
        medians.push_back(median(samples));
        CUCHK(cudaGraphExecDestroy(replays[who]));
    }
    for (cudaEvent_t mark : marks) CUCHK(cudaEventDestroy(mark));
    return medians;
}
