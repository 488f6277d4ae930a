#include "api/launch_checks.h"

#include <string.h>

#include "api/call.h"
#include "api/failure.h"
#include "api/wait.h"
#include "guard/heap.h"
#include "guard/inspect.h"
#include "runtime/kernels.h"
#include "runtime/pointers.h"
#include "runtime/streams.h"

CUCHK__COLD cuchk__phrase cuchk__did_not_run(const cuchk_kernel *kernel) {
    return kernel && kernel->name ? cuchk__say("`%s` did not run", cuchk__kernel_name(kernel->name).text)
                                  : cuchk__say("nothing was launched");
}

static uintptr_t pointer_argument(const cuchk__launch *launch, size_t index) {
    const cuchk_param *param = &launch->kernel->params[index];
    uintptr_t address = 0;
    if (param->kind == CUCHK_PARAM_POINTER || param->kind == CUCHK__PARAM_UNTYPED)
        memcpy(&address, launch->args[index], sizeof address);
    return param->kind == CUCHK_PARAM_POINTER || cuchk__looks_like_an_address(address) ? address : 0;
}

/* An end pointer may also be where a freed neighbour began. It counts as an end if it directly follows a
 * pointer into the live buffer, and no kernel was ever given the neighbour. */
static bool is_end_pointer(const cuchk__launch *launch, size_t index, const cuchk__pointer *pointer) {
    if (cuchk__cuda_knows(pointer)) return false;
    cuchk__range beside = cuchk__range_beside(pointer->address, launch->kernel->params[index].element_size);
    if (!beside.size || !pointer->buffer.is_freed || pointer->buffer.start != pointer->address)
        return beside.size;
    cuchk__journal_entry earlier;
    if (index == 0 || pointer_argument(launch, index - 1) - beside.start >= beside.size) return false;
    return !cuchk__last_launch_with(&pointer->buffer, pointer->buffer.launches_end, &earlier);
}

static bool check_device_of(const cuchk__launch *launch, size_t index, const cuchk__pointer *pointer,
                            cuchk__finding *finding) {
    int device = launch->context->device->device, owner = pointer->buffer.device;
    CUdeviceptr mapped;
    if (pointer->place != CUCHK__ON_DEVICE || owner == device ||
        cuchk__cu.PointerGetAttribute(&mapped, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, pointer->address) ==
            CUDA_SUCCESS)
        return false;
    cuchk__find(finding, CUCHK__WRONG_DEVICE, cudaErrorInvalidDevicePointer,
                "argument %zu of `%s` is memory of device %d, but the kernel runs on device %d", index + 1,
                cuchk__kernel_name(launch->kernel->name).text, owner, device);
    finding->unsure = true; /* the kernel may never use it */
    cuchk__note_history(finding, &pointer->buffer);
    return cuchk__help(finding,
                       "call cudaSetDevice(%d) before the launch, or cudaDeviceEnablePeerAccess(%d, 0)",
                       owner, owner);
}

/* True if the argument is fine. */
CUCHK__COLD static bool check_pointer_argument(const cuchk__origin *origin, const cuchk__launch *launch,
                                               size_t index, cudaError_t *status) {
    const cuchk_device_info *device = launch->context->device;
    uintptr_t address = pointer_argument(launch, index);
    cuchk__pointer pointer = cuchk__describe(address, NULL);
    if (cuchk__cuda_knows(&pointer) && !pointer.buffer.is_freed && pointer.buffer.device == device->device)
        return true;
    if (is_end_pointer(launch, index, &pointer)) return true;
    /* Under guard any use of unmapped memory faults, and that report is certain. */
    if (pointer.place == CUCHK__NOWHERE && pointer.buffer.is_freed && cuchk__was_unmapped_by_guard(address))
        return true;
    cuchk__finding finding;
    if (!cuchk__check_argument(&pointer, cuchk__kernel_name(launch->kernel->name).text, (unsigned)index + 1,
                               device, &finding) &&
        !check_device_of(launch, index, &pointer, &finding))
        return true;
    *status = cuchk__emit(&finding, origin);
    return false;
}

cudaError_t cuchk__before_launch(const cuchk__origin *origin, const cuchk__launch *launch) {
    /* The addresses that passed, until the next free, wait or raw call. */
    static CUCHK__THREAD_LOCAL struct passed {
        uintptr_t address;
        uint64_t stamp;
    } passed[128];
    uint64_t stamp =
        launch->context->id << 32 | (CUCHK__LOAD(&cuchk__free_count) + cuchk__this_thread.raw_calls);
    cudaError_t status = cudaSuccess;
    for (size_t i = 0; launch->args && i < launch->kernel->param_count && status == cudaSuccess; i++) {
        uintptr_t address = pointer_argument(launch, i);
        struct passed *slot = &passed[cuchk__mix(0, address) % CUCHK__COUNT(passed)];
        if (!address || (slot->address == address && slot->stamp == stamp)) continue;
        if (check_pointer_argument(origin, launch, i, &status)) *slot = (struct passed){address, stamp};
    }
    return status;
}

cudaError_t cuchk__launch_by_driver(const cuchk__launch *launch, CUfunction function) {
    const size_t *grid = launch->geometry.grid, *block = launch->geometry.block;
    CUlaunchAttribute cooperative;
    cooperative.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
    cooperative.value.cooperative = 1;
    CUlaunchConfig config = {(unsigned)grid[0],
                             (unsigned)grid[1],
                             (unsigned)grid[2],
                             (unsigned)block[0],
                             (unsigned)block[1],
                             (unsigned)block[2],
                             (unsigned)launch->geometry.dynamic_shared,
                             launch->stream,
                             launch->is_cooperative ? &cooperative : NULL,
                             launch->is_cooperative};
    return (cudaError_t)cuchk__cu.LaunchKernelEx(&config, function, launch->args, NULL);
}

static bool check_stream_device(const cuchk__launch *launch, cuchk__finding *finding) {
    CUcontext owner;
    if (cuchk__cu.StreamGetCtx(launch->stream, &owner) != CUDA_SUCCESS || owner == launch->context->handle)
        return false;
    cuchk__find(finding, CUCHK__WRONG_DEVICE, cudaErrorInvalidResourceHandle,
                "the stream belongs to another device than the current one, %d",
                launch->context->device->device);
    return cuchk__help(finding, "call cudaSetDevice with the device on which the stream was created");
}

static bool diagnose_launch(const cuchk__target *target, const cuchk__launch *launch, cudaError_t status,
                            cuchk__finding *finding) {
    const cuchk__geometry *geometry = &launch->geometry;
    int resident;
    if (cuchk__check_geometry(target, geometry, finding)) return true;
    if (status == cudaErrorInvalidResourceHandle)
        return cuchk__all_contexts()->next && check_stream_device(launch, finding);
    if (status == cudaErrorNotSupported && launch->is_cooperative)
        return cuchk__check_feature(target->device, CUCHK_FEATURE_COOPERATIVE_LAUNCH, finding);
    if (status != cudaErrorCooperativeLaunchTooLarge) return false;
    int threads = (int)(geometry->block[0] * geometry->block[1] * geometry->block[2]);
    return cuchk__quietly(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
               &resident, launch->kernel->function, threads, geometry->dynamic_shared)) == cudaSuccess &&
           cuchk__check_cooperative(target, geometry, resident, finding);
}

CUCHK__COLD static cudaError_t report_launch(const cuchk__origin *origin, const cuchk__launch *launch,
                                             cudaError_t status) {
    cuchk__phrase consequence = cuchk__did_not_run(launch->kernel);
    if (!launch->kernel || !launch->context || !cuchk__is_about_arguments(status))
        return cuchk__fail(origin, status, consequence.text);
    cuchk__target target = {launch->context->device, {0}, launch->kernel->name, cuchk__is_wrapped(origin)};
    cudaError_t loaded = cuchk__query_kernel(launch->kernel, &target.kernel);
    cuchk__finding finding;
    /* A kernel that could not be loaded fails at the launch with a status that says less. */
    if (loaded != cudaSuccess || !diagnose_launch(&target, launch, status, &finding))
        return cuchk__fail(origin, cuchk__is_about_arguments(loaded) ? status : loaded, consequence.text);
    finding.status = status;
    return cuchk__refuse(&finding, origin, "the kernel did not run");
}

CUCHK__COLD static cudaError_t follow_launch(const cuchk__origin *origin, const cuchk__launch *launch,
                                             unsigned flags) {
    if (flags & CUCHK__GUARD)
        cuchk__mark_launch(launch, origin);
    else
        cuchk__journal_add(launch, origin, 0);
    if (!(flags & CUCHK__SYNC) || cuchk__is_capturing(launch->stream)) return cudaSuccess;
    uint64_t journal_end = cuchk__journal_end();
    enum cudaStreamCaptureMode mode = cuchk__relax();
    cudaError_t status = cuchk__quietly(cudaStreamSynchronize(launch->stream));
    cuchk__unrelax(mode);
    return status == cudaSuccess ? cuchk__after_wait(origin, launch->stream, journal_end)
                                 : cuchk__fail(origin, status, NULL);
}

cudaError_t cuchk__after_launch(const cuchk__origin *origin, const cuchk__launch *launch,
                                cudaError_t status) {
    if (status != cudaSuccess) return report_launch(origin, launch, status);
    if (!launch->context) return cudaSuccess;
    unsigned flags = cuchk__flags();
    if (flags & (CUCHK__GUARD | CUCHK__SYNC)) return follow_launch(origin, launch, flags);
    cuchk__journal_add(launch, origin, 0);
    return cudaSuccess;
}
