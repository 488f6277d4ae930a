#include "rules/occupancy.h"

#include <limits.h>

enum {
    REGISTER_GRANULE = 256, /* a warp's registers are handed out in these units */
    REGISTER_FILES = 4,     /* a multiprocessor's registers are split, and a warp lives in one part */
    MOST_REGISTERS_PER_THREAD = 255
};

static int round_up_to_unit(int value, int unit) {
    return (value + unit - 1) / unit * unit;
}

static int warps_in_block(const cuchk_device_info *device, int threads) {
    return (threads - 1) / device->warp_size + 1;
}

static int registers_of_warp(const cuchk_device_info *device, int registers) {
    return round_up_to_unit(registers * device->warp_size, REGISTER_GRANULE);
}

int cuchk__registers_charged(const cuchk_device_info *device, int registers, int threads) {
    long long charged = (long long)registers_of_warp(device, registers) *
                        round_up_to_unit(warps_in_block(device, threads), REGISTER_FILES);
    return charged < INT_MAX ? (int)charged : INT_MAX;
}

int cuchk__largest_block_for(const cuchk_device_info *device, int registers) {
    if (registers <= 0) return device->max_threads_per_block;
    int warps_per_file = device->registers_per_block / REGISTER_FILES / registers_of_warp(device, registers);
    int threads = warps_per_file * REGISTER_FILES * device->warp_size;
    return threads < device->max_threads_per_block ? threads : device->max_threads_per_block;
}

int cuchk__most_registers_for(const cuchk_device_info *device, int threads) {
    int warps = round_up_to_unit(warps_in_block(device, threads), REGISTER_FILES);
    int granules_per_warp = device->registers_per_block / warps / REGISTER_GRANULE;
    int registers = granules_per_warp * REGISTER_GRANULE / device->warp_size;
    return registers < MOST_REGISTERS_PER_THREAD ? registers : MOST_REGISTERS_PER_THREAD;
}

static int blocks_by_registers(const cuchk_device_info *device, int registers, int threads) {
    if (registers <= 0) return INT_MAX;
    if (cuchk__registers_charged(device, registers, threads) > device->registers_per_block) return 0;
    /* sm_60 has two files, but admits only the blocks that its four-file siblings do. */
    int files = device->sm == 60 ? 2 : REGISTER_FILES;
    int warps_per_file = device->registers_per_sm / files / registers_of_warp(device, registers);
    return warps_per_file * files / warps_in_block(device, threads);
}

static int blocks_by_shared(const cuchk_device_info *device, size_t bytes) {
    if (bytes > device->shared_per_block && bytes > device->shared_per_block_opt_in) return 0;
    int charged = round_up_to_unit((int)(bytes + device->shared_reserved), device->sm >= 80 ? 128 : 256);
    return charged ? (int)device->shared_per_sm / charged : INT_MAX;
}

static void tighten_occupancy(cuchk__occupancy *occupancy, int blocks, cuchk_limit limit) {
    if (blocks >= occupancy->blocks_per_sm) return;
    occupancy->blocks_per_sm = blocks;
    occupancy->limited_by = limit;
}

cuchk__occupancy cuchk__occupancy_of(const cuchk_device_info *device, int registers, int threads,
                                     size_t shared_bytes) {
    cuchk__occupancy occupancy = {0, CUCHK_LIMIT_THREADS, 0};
    if (threads > device->max_threads_per_block) return occupancy;
    int warps = warps_in_block(device, threads);
    int most_warps = device->max_threads_per_sm / device->warp_size;
    /* In a tie the hardware's own limit is named, since trimming the kernel would gain nothing. */
    occupancy.blocks_per_sm = most_warps / warps;
    tighten_occupancy(&occupancy, device->max_blocks_per_sm, CUCHK_LIMIT_BLOCKS);
    tighten_occupancy(&occupancy, blocks_by_registers(device, registers, threads), CUCHK_LIMIT_REGISTERS);
    tighten_occupancy(&occupancy, blocks_by_shared(device, shared_bytes), CUCHK_LIMIT_SHARED);
    occupancy.share = (double)(occupancy.blocks_per_sm * warps) / most_warps;
    return occupancy;
}
