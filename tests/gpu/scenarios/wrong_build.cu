/* A correct program, in builds that the GPU cannot load. */
#include "either.cuh"
#include "scenario.h"

static __global__ void greet(int /*unused*/) {}

SCENARIO(launch) {
    for (int i = 0; i < 3; i++) LAUNCH(greet, 1, 32, i); // cited
    SYNC();
}
