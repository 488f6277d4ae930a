#include "runtime/kernels.h"

#include <stdlib.h>

#include "rules/sizes.h"
#include "runtime/streams.h"

cudaError_t cuchk__query_kernel(const cuchk_kernel *kernel, cuchk__kernel_facts *facts) {
    struct cudaFuncAttributes attributes;
    cudaError_t status = cuchk__quietly(cudaFuncGetAttributes(&attributes, kernel->function));
    if (status != cudaSuccess) return status;
    *facts = (cuchk__kernel_facts){
        .registers = attributes.numRegs,
        .max_threads = attributes.maxThreadsPerBlock,
        .fixed_shared = attributes.sharedSizeBytes,
        .max_dynamic_shared = (size_t)attributes.maxDynamicSharedSizeBytes,
        .cluster = {cuchk__max(1, (size_t)attributes.requiredClusterWidth),
                    cuchk__max(1, (size_t)attributes.requiredClusterHeight),
                    cuchk__max(1, (size_t)attributes.requiredClusterDepth)},
    };
    for (size_t i = 0; i < kernel->param_count; i++) {
        size_t size = kernel->params[i].element_size;
        facts->element_bytes += size;
        facts->widest_element = cuchk__max(facts->widest_element, size);
    }
    return cudaSuccess;
}

static cudaError_t point_slot_at_mailbox(cudaStream_t stream, cuchk__mailbox *mailbox, void *slot) {
    return cudaMemcpyAsync(slot, &mailbox->self, sizeof(void *), cudaMemcpyHostToDevice, stream);
}

/* If this fails, a failing assertion falls back on CUDA's own message. */
static void arm_assertions(cuchk__context *context, CUfunction handle) {
    CUmodule module;
    CUdeviceptr slot;
    if (cuchk__cu.FuncGetModule(&module, handle) == CUDA_SUCCESS &&
        cuchk__cu.ModuleGetGlobal(&slot, NULL, module, CUCHK_DETAIL_ASSERTION_SLOT) == CUDA_SUCCESS)
        cuchk__on_side_stream(context, point_slot_at_mailbox, (void *)(uintptr_t)slot);
}

/* Adds `fresh`, if given, unless another thread was faster. */
static const cuchk__kernel_entry *look_up_kernel(cuchk__context *context, const void *function,
                                                 const cuchk__kernel_entry *fresh) {
    cuchk__kernel_entry **bucket =
        &context->kernels[cuchk__mix(0, (uintptr_t)function) % CUCHK__COUNT(context->kernels)];
    cuchk__lock(CUCHK__LOCK_FACTS);
    cuchk__kernel_entry *entry = *bucket;
    while (entry && entry->function != function) entry = entry->next;
    if (!entry && fresh && (entry = malloc(sizeof *entry)) != NULL) {
        *entry = *fresh;
        entry->next = *bucket;
        *bucket = entry;
    }
    cuchk__unlock(CUCHK__LOCK_FACTS);
    return entry;
}

CUCHK__COLD static cudaError_t load_kernel(cuchk__context *context, const cuchk_kernel *kernel,
                                           const cuchk__kernel_entry **entry) {
    cuchk__kernel_entry fresh = {.function = kernel->function, .context = context};
    cudaError_t status = cuchk__query_kernel(kernel, &fresh.facts);
    if (status == cudaSuccess) status = cuchk__quietly(cudaGetFuncBySymbol(&fresh.handle, kernel->function));
    if (status != cudaSuccess) return status;
    arm_assertions(context, fresh.handle);
    *entry = look_up_kernel(context, kernel->function, &fresh);
    return *entry ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cuchk__find_kernel(cuchk__context *context, const cuchk_kernel *kernel,
                               const cuchk__kernel_entry **entry) {
    static CUCHK__THREAD_LOCAL const cuchk__kernel_entry *recent[32];
    const cuchk__kernel_entry **slot =
        &recent[cuchk__mix(0, (uintptr_t)kernel->function) % CUCHK__COUNT(recent)];
    if (!*slot || (*slot)->function != kernel->function || (*slot)->context != context)
        *slot = look_up_kernel(context, kernel->function, NULL);
    *entry = *slot;
    return *entry ? cudaSuccess : load_kernel(context, kernel, entry);
}
