/* The operation for launches, which is the one that has to be fast. */
#include "api/failure.h"
#include "api/launch_checks.h"
#include "auto/operations.h"
#include "auto/registry.h"
#include "rules/advice.h"
#include "runtime/kernels.h"
#include "runtime/streams.h"

/* A kernel in a context. */
typedef struct launch_target {
    const void *function;
    cuchk__context *context;
    const cuchk__known_kernel *known;
    const cuchk__kernel_entry *entry; /* NULL if the kernel is unknown or cannot be loaded */
} launch_target;

CUCHK__COLD static launch_target look_up_target(const cuchk__launching_call *operation,
                                                cuchk__context *context) {
    launch_target target = {operation->function, context,
                            operation->is_graph ? NULL : cuchk__known_kernel_at(operation->function), NULL};
    if (context && target.known) cuchk__find_kernel(context, &target.known->kernel, &target.entry);
    return target;
}

static launch_target target_of_launch(const cuchk__launching_call *operation) {
    static CUCHK__THREAD_LOCAL launch_target recent[32];
    launch_target *slot = &recent[cuchk__mix(0, (uintptr_t)operation->function) % CUCHK__COUNT(recent)];
    cuchk__context *context;
    cuchk__use_context(&context);
    if (!slot->entry || slot->function != operation->function || slot->context != context)
        *slot = look_up_target(operation, context);
    return *slot;
}

/* A plain <<<>>> goes straight to the driver, which pays for the checks. If that refuses the arguments, the
 * runtime is asked after all, since its status for them may differ. */
static bool launch_directly(cuchk__wrapped *call, cuchk__launching_call *operation, CUfunction function) {
    if (!call->chevrons || !operation->function || operation->shared > UINT32_MAX) return false;
    call->status = cuchk__launch_by_driver(&operation->launch, function);
    if (call->status != cudaSuccess && cuchk__is_about_arguments(call->status)) return false;
    cuchk__launching_after(call, operation);
    return true;
}

static void read_launch_config(cuchk__launching_call *operation) {
    const cudaLaunchConfig_t *config = operation->config;
    operation->grid = config->gridDim;
    operation->block = config->blockDim;
    operation->shared = config->dynamicSmemBytes;
    operation->stream = config->stream;
    for (unsigned i = 0; config->attrs && i < config->numAttrs; i++)
        if (config->attrs[i].id == cudaLaunchAttributeCooperative)
            operation->is_cooperative = config->attrs[i].val.cooperative;
}

CUCHK__COLD static void advise_on_launch(const cuchk__origin *origin, const cuchk__launch *launch,
                                         const cuchk__kernel_entry *entry) {
    cuchk__target target = {entry->context->device, entry->facts, launch->kernel->name, true};
    target.kernel.max_dynamic_shared = SIZE_MAX; /* the cached limit may be out of date */
    cuchk__finding finding;
    if (!cuchk__check_geometry(&target, &launch->geometry, &finding) &&
        cuchk__check_speed(&target, &launch->geometry, true, &finding))
        cuchk__emit(&finding, origin);
}

CUCHK__HOT bool cuchk__launching_before(cuchk__wrapped *call, cuchk__launching_call *operation) {
    if (operation->config) read_launch_config(operation);
    launch_target target = target_of_launch(operation);
    const cuchk__known_kernel *known = target.known;
    dim3 grid = operation->grid, block = operation->block;
    operation->unknown_kernel.function = operation->function;
    operation->launch =
        (cuchk__launch){known                 ? &known->kernel
                        : operation->is_graph ? NULL
                                              : &operation->unknown_kernel,
                        operation->args,
                        {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, operation->shared},
                        cuchk__stream_of(&call->origin, operation->stream),
                        operation->is_cooperative,
                        target.context};
    if (known && known->is_from_library) call->chevrons = NULL;
    cuchk__traced(call);
    if (known) call->origin.site.build = &known->builds[cuchk__is_per_thread(&call->origin)];
    /* Thrust and CUB pass pointers that their kernels never use, and choose their own shapes. */
    if (!known || !target.entry || known->is_from_library) return true;
    cuchk__before_launch(&call->origin, &operation->launch);
    if (cuchk__flags() & CUCHK__ADVICE) advise_on_launch(&call->origin, &operation->launch, target.entry);
    return !launch_directly(call, operation, target.entry->handle);
}

void cuchk__launching_after(cuchk__wrapped *call, cuchk__launching_call *operation) {
    if (operation->is_graph && call->status != cudaSuccess)
        cuchk__plain_after(call, &(cuchk__plain_call){.role = CUCHK__USES_GRAPH});
    else
        cuchk__after_launch(&call->origin, &operation->launch, call->status);
}
