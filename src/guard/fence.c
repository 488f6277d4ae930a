#include "guard/fence.h"

#include "rules/sizes.h"

static CUmemAllocationProp properties_for(int device) {
    return (CUmemAllocationProp){.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                 .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = device}};
}

size_t cuchk__fenced_size(int device, size_t bytes) {
    CUmemAllocationProp properties = properties_for(device);
    size_t page = 0;
    if (cuchk__cu.MemGetAllocationGranularity(&page, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM) !=
            CUDA_SUCCESS ||
        page == 0)
        return 0;
    return cuchk__round_up(bytes, page);
}

/* Addresses cost nothing, and a wide fence also catches an index that is off by a row or a factor. */
static size_t reserved_size(size_t mapped_size) {
    return mapped_size * (mapped_size <= ((size_t)64 << 20) ? 16 : 2);
}

static CUresult grant_access(const cuchk__record *record, int device) {
    CUmemAccessDesc access = {.location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = device},
                              .flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    return cuchk__cu.MemSetAccess(record->range, record->range_size, &access, 1);
}

/* cudaDeviceEnablePeerAccess does not cover mapped memory, and may come later, so every peer gets it now. */
static void grant_peers(const cuchk__record *record) {
    int count = 0, owner = record->buffer.device;
    cuchk__quietly(cudaGetDeviceCount(&count));
    for (int peer = 0; peer < count; peer++) {
        int can_access = 0;
        if (peer != owner) cuchk__quietly(cudaDeviceCanAccessPeer(&can_access, peer, owner));
        if (can_access) grant_access(record, peer);
    }
}

bool cuchk__map_fenced(cuchk__record *record, size_t mapped_size) {
    CUmemAllocationProp properties = properties_for(record->buffer.device);
    CUmemGenericAllocationHandle memory;
    CUdeviceptr start;
    if (cuchk__cu.MemCreate(&memory, mapped_size, &properties, 0) != CUDA_SUCCESS) return false;
    bool is_reserved =
        cuchk__cu.MemAddressReserve(&start, reserved_size(mapped_size), 0, 0, 0) == CUDA_SUCCESS;
    bool is_mapped = is_reserved && cuchk__cu.MemMap(start, mapped_size, 0, memory, 0) == CUDA_SUCCESS;
    cuchk__cu.MemRelease(memory); /* the mapping keeps it */
    if (!is_reserved) return false;

    record->range = (uintptr_t)start;
    record->range_size = mapped_size;
    record->buffer.start =
        record->range + mapped_size - cuchk__round_up(record->buffer.size, CUCHK__ALIGNMENT);
    if (is_mapped && grant_access(record, record->buffer.device) == CUDA_SUCCESS) {
        grant_peers(record);
        return true;
    }
    if (is_mapped) cuchk__unmap_fenced(record);
    cuchk__release_addresses(record);
    return false;
}

void cuchk__unmap_fenced(const cuchk__record *record) {
    cuchk__cu.MemUnmap(record->range, record->range_size);
}

void cuchk__release_addresses(const cuchk__record *record) {
    cuchk__cu.MemAddressFree(record->range, reserved_size(record->range_size));
}
