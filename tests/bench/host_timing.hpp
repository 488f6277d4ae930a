// Timing work on the host.
#ifndef CUCHK_BENCH_HOST_TIMING_HPP
#define CUCHK_BENCH_HOST_TIMING_HPP

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

using Work = std::function<void()>;

inline double wall_microseconds(const Work &work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> samples) {
    std::sort(samples.begin(), samples.end());
    return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

// Each contender's median microseconds. They take turns, and turns at going first, so that drift hits all
// alike. `settle` runs after each, outside the time.
inline std::vector<double> race_on_host(
    const std::vector<Work> &contenders, size_t rounds, const Work &settle = [] {}) {
    std::vector<std::vector<double>> samples(contenders.size());
    for (size_t round = 0; round < rounds; round++) {
        for (size_t turn = 0; turn < contenders.size(); turn++) {
            const size_t who = (round + turn) % contenders.size();
            samples[who].push_back(wall_microseconds(contenders[who]));
            settle();
        }
    }
    std::vector<double> medians(samples.size());
    std::transform(samples.begin(), samples.end(), medians.begin(), median);
    return medians;
}

#endif
