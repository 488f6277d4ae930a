/* How many blocks of a kernel a multiprocessor holds, as NVIDIA's calculator has it. */
#ifndef CUCHK_RULES_OCCUPANCY_H
#define CUCHK_RULES_OCCUPANCY_H

#include <cuchk.h>

typedef struct cuchk__occupancy {
    int blocks_per_sm; /* 0 if the block does not fit */
    cuchk_limit limited_by;
    double share; /* resident warps over the most possible */
} cuchk__occupancy;

/* `shared_bytes` is fixed plus dynamic, and assumes the opt-in. `threads` is at least 1. */
cuchk__occupancy cuchk__occupancy_of(const cuchk_device_info *device, int registers, int threads,
                                     size_t shared_bytes);

/* The registers that a block is charged, after the hardware's rounding. */
int cuchk__registers_charged(const cuchk_device_info *device, int registers, int threads);

/* The largest block, in whole warps, that the register budget allows. */
int cuchk__largest_block_for(const cuchk_device_info *device, int registers);

/* The most registers per thread with which `threads` fit in a block. */
int cuchk__most_registers_for(const cuchk_device_info *device, int threads);

#endif
