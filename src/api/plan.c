#include "api/plan.h"

#include <string.h>

#include "api/call.h"
#include "api/failure.h"
#include "api/launch_checks.h"
#include "rules/advice.h"
#include "rules/sizes.h"
#include "runtime/streams.h"

/* Kept for each line, so that each gets its own warnings. */
typedef struct cached_plan {
    const char *file;
    int line;
    unsigned flags;
    cuchk_shape shape;
    cuchk__plan plan;
} cached_plan;

static cuchk__target target_of(const cuchk__kernel_entry *kernel, const char *name) {
    return (cuchk__target){kernel->context->device, kernel->facts, name, false};
}

CUCHK__APART cudaError_t cuchk__opt_in(const cuchk__kernel_entry *kernel) {
    cuchk__target target = target_of(kernel, NULL);
    return cuchk__quietly(cudaFuncSetAttribute(kernel->function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                               (int)cuchk__dynamic_shared_limit(&target)));
}

static cuchk__geometry geometry_for(const cuchk__target *target, const cuchk_shape *shape,
                                    cuchk__choice choice) {
    cuchk__geometry geometry = cuchk__lay_out(target, shape, choice);
    if ((cuchk__flags() & CUCHK__GUARD) && cuchk__shape_strides(shape) &&
        shape->cuchk_detail_kind != CUCHK_DETAIL_MAP)
        cuchk__force_striding(target, shape, &geometry);
    return geometry;
}

/* Every block has to be resident, so here CUDA's own count has the last word. */
static cudaError_t fit_cooperative(const cuchk__target *target, cuchk__plan *plan) {
    cuchk__geometry *geometry = &plan->geometry;
    int per_sm;
    cudaError_t status = cudaOccupancyMaxActiveBlocksPerMultiprocessor(
        &per_sm, plan->kernel->function, (int)cuchk__volume(geometry->block), geometry->dynamic_shared);
    if (status == cudaSuccess && per_sm > 0)
        geometry->grid[0] = cuchk__min(geometry->grid[0], (size_t)per_sm * (size_t)target->device->sm_count);
    return status;
}

static cudaError_t advise(const cuchk__origin *origin, const cuchk__target *target, const cuchk_shape *shape,
                          const cuchk__geometry *geometry) {
    cuchk__finding finding;
    cudaError_t status = cuchk__check_block_specified(target, shape, geometry, &finding)
                             ? cuchk__emit(&finding, origin)
                             : cudaSuccess;
    if (status != cudaSuccess || !(cuchk__flags() & CUCHK__ADVICE)) return status;
    bool is_exact = shape->cuchk_detail_kind == CUCHK_DETAIL_EXACT;
    if (cuchk__block_is_fixed(shape) && cuchk__check_speed(target, geometry, is_exact, &finding))
        return cuchk__emit(&finding, origin);
    if (is_exact) return cudaSuccess;
    cuchk__explain_choice(target, shape, geometry, &finding);
    return cuchk__emit(&finding, origin);
}

/* `is_final` is cleared while the tuner may still change its mind. */
static cudaError_t resolve_shape(const cuchk__origin *origin, const cuchk_kernel *kernel,
                                 const cuchk_shape *shape, cudaStream_t timed_stream, cuchk__plan *plan,
                                 bool *is_final) {
    cuchk__target target = target_of(plan->kernel, kernel->name);
    cuchk__finding finding;
    bool is_cooperative = shape->cuchk_detail_kind == CUCHK_DETAIL_COOPERATIVE;
    plan->geometry = geometry_for(&target, shape, cuchk__choose(&target, shape));
    if ((is_cooperative && cuchk__check_feature(target.device, CUCHK_FEATURE_COOPERATIVE_LAUNCH, &finding)) ||
        cuchk__check_geometry(&target, &plan->geometry, &finding))
        return cuchk__refuse(&finding, origin, "the kernel did not run");
    cudaError_t status = advise(origin, &target, shape, &plan->geometry);
    if (status != cudaSuccess) return status;

    if ((shape->cuchk_detail_flags & CUCHK_DETAIL_TUNED) && !(cuchk__flags() & CUCHK__GUARD)) {
        cuchk__tuned tuned =
            cuchk__tune(plan->kernel, &target, shape, timed_stream && !cuchk__is_capturing(timed_stream));
        cuchk__geometry geometry = geometry_for(&target, shape, tuned.choice);
        /* A choice made for a smaller count of the same class may not reach. */
        if (!cuchk__check_geometry(&target, &geometry, &finding)) plan->geometry = geometry;
        plan->lap = tuned.lap;
        *is_final = tuned.is_final;
    }
    if (plan->geometry.dynamic_shared + target.kernel.fixed_shared > target.device->shared_per_block ||
        plan->geometry.dynamic_shared > target.kernel.max_dynamic_shared)
        status = cuchk__opt_in(plan->kernel);
    if (status == cudaSuccess && is_cooperative) status = fit_cooperative(&target, plan);
    if (status == cudaSuccess) return status;
    if (plan->lap) cuchk__end_lap(plan->lap, timed_stream, false);
    return cuchk__fail(origin, status, cuchk__did_not_run(kernel).text);
}

CUCHK__APART static cudaError_t plan_afresh(const cuchk__origin *origin, cuchk__context *context,
                                            const cuchk_kernel *kernel, const cuchk_shape *shape,
                                            cudaStream_t timed_stream, cuchk__plan *plan, bool *is_final) {
    cuchk__finding finding;
    *plan = (cuchk__plan){0};
    if (cuchk__check_shape(shape, &finding))
        return cuchk__refuse(&finding, origin, cuchk__did_not_run(kernel).text);
    cudaError_t status = cuchk__find_kernel(context, kernel, &plan->kernel);
    if (status != cudaSuccess) return cuchk__fail(origin, status, cuchk__did_not_run(kernel).text);
    return cuchk__shape_is_empty(shape) ? cudaSuccess
                                        : resolve_shape(origin, kernel, shape, timed_stream, plan, is_final);
}

cudaError_t cuchk__make_plan(const cuchk__origin *origin, cuchk__context *context, const cuchk_kernel *kernel,
                             const cuchk_shape *shape, cudaStream_t timed_stream, cuchk__plan *plan) {
    static CUCHK__THREAD_LOCAL cached_plan plans[32];
    cached_plan *cached = &plans[cuchk__mix((uintptr_t)kernel->function, (uint64_t)origin->site.line << 48) %
                                 CUCHK__COUNT(plans)];
    const cuchk__kernel_entry *known = cached->plan.kernel;
    unsigned flags = cuchk__flags();
    if (known && known->function == kernel->function && known->context == context &&
        cached->line == origin->site.line && cached->file == origin->site.file && cached->flags == flags &&
        memcmp(&cached->shape, shape, offsetof(cuchk_shape, cuchk_detail_stream)) == 0) {
        *plan = cached->plan;
        return cudaSuccess;
    }
    bool is_final = true;
    cudaError_t status = plan_afresh(origin, context, kernel, shape, timed_stream, plan, &is_final);
    if (status == cudaSuccess && is_final)
        *cached = (cached_plan){origin->site.file, origin->site.line, flags, *shape, *plan};
    return status;
}
