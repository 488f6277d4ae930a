// A more accurate stand-in for add_plain.cu: it keeps what each addition rounds away. The sum and its
// error change together, in one 128-bit compare-and-swap, which takes sm_90 and CUDA 12.4.
#include "dot.h"

CUCHK_REQUIRE_ARCH(CUCHK_FEATURE_ATOMIC_CAS_128);

// Knuth's two-sum.
__device__ static dot_total plus(dot_total total, double value) {
    const double sum = total.sum + value;
    const double added = sum - total.sum;
    return {sum, total.error + ((total.sum - (sum - added)) + (value - added))};
}

// With ==, a NaN would never match and the loop below would never end.
__device__ static bool same_bits(double a, double b) {
    return __double_as_longlong(a) == __double_as_longlong(b);
}

__device__ void add_to_total(dot_total *total, double value) {
    dot_total guess = {0, 0};
    for (;;) {
        const dot_total found = atomicCAS(total, guess, plus(guess, value));
        if (same_bits(found.sum, guess.sum) && same_bits(found.error, guess.error)) return;
        guess = found;
    }
}
