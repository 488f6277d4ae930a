#include "runtime/devices.h"

#include <stdlib.h>

#include "runtime/driver.h"

typedef struct known_device {
    struct known_device *next;
    cuchk_device_info facts;
} known_device;

/* Under CUCHK__LOCK_FACTS. */
static known_device *known_devices;

/* Single attributes, since cudaDeviceProp is slow to fill and differs between CUDA's majors. */
static cudaError_t query_device(int device, cuchk_device_info *facts) {
    int major, minor, shared[4], l2_cache;
    *facts = (cuchk_device_info){.device = device};
    const struct {
        enum cudaDeviceAttr attribute;
        int *value;
    } rows[] = {
        {cudaDevAttrComputeCapabilityMajor, &major},
        {cudaDevAttrComputeCapabilityMinor, &minor},
        {cudaDevAttrMultiProcessorCount, &facts->sm_count},
        {cudaDevAttrWarpSize, &facts->warp_size},
        {cudaDevAttrMaxThreadsPerBlock, &facts->max_threads_per_block},
        {cudaDevAttrMaxThreadsPerMultiProcessor, &facts->max_threads_per_sm},
        {cudaDevAttrMaxBlocksPerMultiprocessor, &facts->max_blocks_per_sm},
        {cudaDevAttrMaxBlockDimX, &facts->max_block[0]},
        {cudaDevAttrMaxBlockDimY, &facts->max_block[1]},
        {cudaDevAttrMaxBlockDimZ, &facts->max_block[2]},
        {cudaDevAttrMaxGridDimX, &facts->max_grid[0]},
        {cudaDevAttrMaxGridDimY, &facts->max_grid[1]},
        {cudaDevAttrMaxGridDimZ, &facts->max_grid[2]},
        {cudaDevAttrMaxRegistersPerBlock, &facts->registers_per_block},
        {cudaDevAttrMaxRegistersPerMultiprocessor, &facts->registers_per_sm},
        {cudaDevAttrMaxSharedMemoryPerBlock, &shared[0]},
        {cudaDevAttrMaxSharedMemoryPerBlockOptin, &shared[1]},
        {cudaDevAttrMaxSharedMemoryPerMultiprocessor, &shared[2]},
        {cudaDevAttrReservedSharedMemoryPerBlock, &shared[3]},
        {cudaDevAttrL2CacheSize, &l2_cache},
        {cudaDevAttrCooperativeLaunch, &facts->cooperative_launch},
        {cudaDevAttrManagedMemory, &facts->managed_memory},
        {cudaDevAttrMemoryPoolsSupported, &facts->memory_pools},
        {cudaDevAttrPageableMemoryAccess, &facts->reads_host_memory},
    };
    cudaError_t status = cuchk__load_driver();
    for (size_t i = 0; i < CUCHK__COUNT(rows) && status == cudaSuccess; i++)
        status = cuchk__quietly(cudaDeviceGetAttribute(rows[i].value, rows[i].attribute, device));
    if (status == cudaSuccess)
        status = (cudaError_t)cuchk__cu.DeviceGetName(facts->name, sizeof facts->name, device);
    if (status == cudaSuccess) status = (cudaError_t)cuchk__cu.DeviceTotalMem(&facts->total_memory, device);
    if (status != cudaSuccess) return status;
    facts->sm = 10 * major + minor;
    facts->shared_per_block = (size_t)shared[0];
    facts->shared_per_block_opt_in = (size_t)(shared[1] > shared[0] ? shared[1] : shared[0]);
    facts->shared_per_sm = (size_t)shared[2];
    facts->shared_reserved = (size_t)shared[3];
    facts->l2_cache = (size_t)l2_cache;
    return cudaSuccess;
}

/* Adds `fresh`, if given, unless another thread was faster. */
static const cuchk_device_info *find_device(int device, const cuchk_device_info *fresh) {
    cuchk__lock(CUCHK__LOCK_FACTS);
    known_device *known = known_devices;
    while (known && known->facts.device != device) known = known->next;
    if (!known && fresh && (known = malloc(sizeof *known)) != NULL) {
        *known = (known_device){known_devices, *fresh};
        known_devices = known;
    }
    cuchk__unlock(CUCHK__LOCK_FACTS);
    return known ? &known->facts : NULL;
}

cudaError_t cuchk__device_facts(int device, const cuchk_device_info **facts) {
    cudaError_t status =
        device == CUCHK_CURRENT_DEVICE ? cuchk__quietly(cudaGetDevice(&device)) : cudaSuccess;
    *facts = status == cudaSuccess ? find_device(device, NULL) : NULL;
    if (*facts || status != cudaSuccess) return status;
    cuchk_device_info fresh;
    status = query_device(device, &fresh);
    if (status != cudaSuccess) return status;
    *facts = find_device(device, &fresh);
    return *facts ? cudaSuccess : cudaErrorMemoryAllocation;
}

cuchk__machine cuchk__machine_facts(const cuchk_build *build) {
    cuchk__machine machine = {.visible_devices = getenv("CUDA_VISIBLE_DEVICES"),
                              .built_for = build ? build->architectures : NULL};
    if (cuchk__quietly(cudaRuntimeGetVersion(&machine.toolkit_version)) != cudaSuccess)
        machine.toolkit_version = CUDART_VERSION;
    cuchk__quietly(cudaDriverGetVersion(&machine.driver_version));
    if (cuchk__quietly(cudaGetDeviceCount(&machine.device_count)) == cudaSuccess)
        cuchk__device_facts(CUCHK_CURRENT_DEVICE, &machine.device);
    return machine;
}
