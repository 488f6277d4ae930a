#include "dot.h"

// CUDA 12 targets sm_52 by default, where the compiler says only that no atomicAdd matches the arguments.
// This line names the flag to pass. (cuchk_atomic_add() would work on every target.)
CUCHK_REQUIRE_ARCH(CUCHK_FEATURE_ATOMIC_ADD_F64);

__device__ void add_to_total(dot_total *total, double value) {
    atomicAdd(&total->sum, value);
}
