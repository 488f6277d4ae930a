// Kernels from databases and text search.
#include "applied.hpp"
#include "loop_styles.cuh"

namespace {

// Filters on one column, and reads the others only for the one row in 16 that passes.
template <class Loop>
__global__ void filter_rows(long long n, unsigned *revenues, const unsigned short *days,
                            const unsigned *prices, const unsigned char *quantities) {
    Loop::each(n, [&](auto i, auto) {
        if (days[i] >= 8192 && days[i] < 12288) revenues[i] = prices[i] * quantities[i];
    });
}

// How much of a motif matches at each place in a genome. A base is the low two bits of a byte.
template <class Loop>
__global__ void match_motif(long long n, unsigned char *lengths, const unsigned char *genome,
                            const unsigned char *motif) {
    constexpr int longest = 20;
    Loop::each(n, [&](auto i, auto count) {
        int length = 0;
        while (length < longest && i + length < count && (genome[i + length] ^ motif[length]) % 4 == 0)
            length++;
        lengths[i] = static_cast<unsigned char>(length);
    });
}

} // namespace

void add_applied_records(std::vector<Workload> &workloads) {
    workloads.insert(workloads.end(), {WORKLOAD(filter_rows), WORKLOAD(match_motif)});
}
