#include "runtime/context.h"

#include <stdlib.h>

#include "runtime/devices.h"

/* Under CUCHK__LOCK_FACTS. Entries are only ever added, at the front. */
static cuchk__context *known_contexts;
static long context_owner;

static CUCHK__THREAD_LOCAL cuchk__context *recent_context;

static bool is_primary_context(CUcontext handle, int device) {
    unsigned flags;
    int is_active = 0;
    CUcontext primary = NULL;
    cuchk__cu.DevicePrimaryCtxGetState(device, &flags, &is_active);
    if (!is_active || cuchk__cu.DevicePrimaryCtxRetain(&primary, device) != CUDA_SUCCESS) return false;
    cuchk__cu.DevicePrimaryCtxRelease(device);
    return primary == handle;
}

CUCHK__COLD static cudaError_t find_context(unsigned long long id, cuchk__context **found) {
    const cuchk_device_info *device;
    CUcontext handle;
    cudaError_t status = cuchk__device_facts(CUCHK_CURRENT_DEVICE, &device);
    if (status == cudaSuccess) status = (cudaError_t)cuchk__cu.CtxGetCurrent(&handle);
    if (status != cudaSuccess) return status;

    cuchk__lock(CUCHK__LOCK_FACTS);
    cuchk__context *context = known_contexts;
    while (context && context->id != id) context = context->next;
    if (!context && (context = calloc(1, sizeof *context)) != NULL) {
        context->next = known_contexts;
        context->id = id;
        context->handle = handle;
        context->device = device;
        context->is_primary = is_primary_context(handle, device->device);
        known_contexts = context;
        context_owner = cuchk__process_id();
    }
    cuchk__unlock(CUCHK__LOCK_FACTS);
    *found = recent_context = context;
    return context ? cudaSuccess : cudaErrorMemoryAllocation;
}

static cudaError_t current_context_id(unsigned long long *id) {
    if (cuchk__cu.CtxGetId(NULL, id) == CUDA_SUCCESS) return cudaSuccess;
    /* After a fault the driver answers only for a handle. */
    CUcontext handle = NULL;
    cuchk__cu.CtxGetCurrent(&handle);
    return handle ? (cudaError_t)cuchk__cu.CtxGetId(handle, id) : cudaErrorDeviceUninitialized;
}

static cudaError_t current_context(bool may_create, cuchk__context **context) {
    *context = NULL;
    cudaError_t status = cuchk__load_driver();
    if (status != cudaSuccess) return status;
    unsigned long long id;
    status = current_context_id(&id);
    if (status != cudaSuccess && may_create) {
        int device;
        status = cuchk__quietly(cudaGetDevice(&device));
        if (status == cudaSuccess) status = cuchk__quietly(cudaSetDevice(device));
        if (status == cudaSuccess) status = current_context_id(&id);
    }
    if (status != cudaSuccess) return status;
    if (!recent_context || recent_context->id != id) return find_context(id, context);
    *context = recent_context;
    return cudaSuccess;
}

cudaError_t cuchk__use_context(cuchk__context **context) {
    return current_context(true, context);
}

cuchk__context *cuchk__peek_context(void) {
    cuchk__context *context;
    current_context(false, &context);
    return context;
}

cuchk__context *cuchk__all_contexts(void) {
    cuchk__lock(CUCHK__LOCK_FACTS);
    cuchk__context *first = known_contexts;
    cuchk__unlock(CUCHK__LOCK_FACTS);
    return first;
}

bool cuchk__context_is_alive(const cuchk__context *context) {
    /* Only a primary context's handle stays valid after it is destroyed. */
    unsigned long long id;
    cudaError_t status =
        context->is_primary ? (cudaError_t)cuchk__cu.CtxGetId(context->handle, &id) : current_context_id(&id);
    return status == cudaSuccess && id == context->id;
}

CUcontext cuchk__switch_context(const cuchk__context *context) {
    CUcontext before = NULL;
    cuchk__cu.CtxGetCurrent(&before);
    cuchk__cu.CtxSetCurrent(context->handle);
    return before;
}

bool cuchk__is_forked_child(void) {
    cuchk__lock(CUCHK__LOCK_FACTS);
    long owner = context_owner;
    cuchk__unlock(CUCHK__LOCK_FACTS);
    return owner && owner != cuchk__process_id();
}
