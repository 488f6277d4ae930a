// The random inputs and the output that all kernels share.
#ifndef CUCHK_BENCH_ARRAYS_HPP
#define CUCHK_BENCH_ARRAYS_HPP

#include "host_timing.hpp"

#include <string>

struct Arrays {
    static constexpr int inputs = 3;
    float *reals[inputs];   // In [0, 1); pairs of them are finite doubles too.
    unsigned *bits[inputs]; // Up to 4 bytes for each element.
    unsigned *out;          // Up to 8 bytes for each element.

    explicit Arrays(long long elements);
    ~Arrays();
    Arrays(const Arrays &) = delete;
    Arrays &operator=(const Arrays &) = delete;

    // Fails unless each contender writes the same `bytes` of output as the first. They start from the same
    // non-zero bytes, so that an element left out shows, and kernels may add to what is there.
    void expect_same_output(const std::string &name, size_t bytes, const std::vector<Work> &contenders) const;
};

#endif
