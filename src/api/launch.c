/* CUCHK_LAUNCH and CUCHK_RESOLVE. */
#include "api/call.h"
#include "api/failure.h"
#include "api/launch_checks.h"
#include "api/plan.h"
#include "rules/sizes.h"
#include "runtime/streams.h"

static cudaError_t enter_and_plan(const cuchk__origin *origin, cuchk__launch *launch,
                                  const cuchk_shape *shape, bool will_launch, cuchk__plan *plan) {
    cudaError_t status = cuchk__enter(origin);
    if (status != cudaSuccess) return status;
    if (!launch->kernel || !launch->kernel->function || !shape)
        return cuchk__report_null(origin, shape ? "kernel" : "shape");
    status = cuchk__use_context(&launch->context);
    if (status != cudaSuccess) return cuchk__fail(origin, status, cuchk__did_not_run(launch->kernel).text);
    launch->stream = cuchk__stream_of(origin, shape->cuchk_detail_stream);
    launch->is_cooperative = shape->cuchk_detail_kind == CUCHK_DETAIL_COOPERATIVE;
    /* Before the plan, which may start a timed lap that a report must not interrupt. */
    if (will_launch && !cuchk__shape_is_empty(shape)) status = cuchk__before_launch(origin, launch);
    return status != cudaSuccess ? status
                                 : cuchk__make_plan(origin, launch->context, launch->kernel, shape,
                                                    will_launch ? launch->stream : NULL, plan);
}

CUCHK__HOT cudaError_t cuchk_launch(const cuchk_kernel *kernel, const cuchk_shape *shape, void **args,
                                    cuchk_site site) {
    cuchk__origin origin = {site, NULL};
    cuchk__launch launch = {.kernel = kernel, .args = args};
    cuchk__plan plan = {0};
    cudaError_t status = enter_and_plan(&origin, &launch, shape, true, &plan);
    if (status != cudaSuccess || plan.geometry.grid[0] == 0) return cuchk__leave(&origin, status);

    launch.geometry = plan.geometry;
    if (plan.lap) cuchk__begin_lap(plan.lap, launch.stream);
    status = cuchk__launch_by_driver(&launch, plan.kernel->handle);
    /* The program may have lowered the kernel's shared memory since the plan was made. */
    if (status == cudaErrorInvalidValue && launch.geometry.dynamic_shared &&
        cuchk__opt_in(plan.kernel) == cudaSuccess)
        status = cuchk__launch_by_driver(&launch, plan.kernel->handle);
    if (plan.lap) cuchk__end_lap(plan.lap, launch.stream, status == cudaSuccess);
    return cuchk__leave(&origin, cuchk__after_launch(&origin, &launch, status));
}

static dim3 as_dim3(const size_t axes[3]) {
    return (dim3){(unsigned)axes[0], (unsigned)axes[1], (unsigned)axes[2]};
}

cudaError_t cuchk_resolve(cuchk_config *config, const cuchk_kernel *kernel, const cuchk_shape *shape,
                          cuchk_site site) {
    cuchk__origin origin = {site, NULL};
    if (!config) return cuchk__report_null(&origin, "place for the config");
    *config = (cuchk_config){.stream = shape ? shape->cuchk_detail_stream : NULL};
    cuchk__launch launch = {.kernel = kernel};
    cuchk__plan plan = {0};
    cudaError_t status = enter_and_plan(&origin, &launch, shape, false, &plan);
    if (status != cudaSuccess || plan.geometry.grid[0] == 0) return cuchk__leave(&origin, status);

    cuchk__target target = {launch.context->device, plan.kernel->facts, kernel->name, false};
    cuchk__occupancy occupancy =
        cuchk__occupancy_with(&target, cuchk__volume(plan.geometry.block), plan.geometry.dynamic_shared);
    *config = (cuchk_config){as_dim3(plan.geometry.grid),
                             as_dim3(plan.geometry.block),
                             plan.geometry.dynamic_shared,
                             config->stream,
                             occupancy.blocks_per_sm,
                             occupancy.limited_by,
                             occupancy.share};
    return cuchk__leave(&origin, status);
}
