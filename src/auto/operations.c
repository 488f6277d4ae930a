#include "auto/operations.h"

#include "api/failure.h"
#include "api/wait.h"
#include "rules/sizes.h"
#include "runtime/captures.h"
#include "runtime/streams.h"

/* The latest capture gave no graph, so the calls that use it can only fail. */
static cuchk__shared capture_gave_no_graph;

bool cuchk__plain_before(cuchk__wrapped *call, cuchk__plain_call *operation) {
    /* Bounded, since a reset is also how a program may get rid of a kernel that never ends. */
    enum { MOST_SECONDS = 60 };
    int device;
    if (operation->role != CUCHK__RESETS || cuchk__is_forked_child() ||
        cuchk__quietly(cudaGetDevice(&device)) != cudaSuccess)
        return true;
    for (cuchk__context *context = cuchk__all_contexts(); context; context = context->next)
        if (context->device->device == device) cuchk__drain(context, MOST_SECONDS, cuchk__traced(call));
    return true;
}

CUCHK__COLD static void report_plain_call(cuchk__wrapped *call, const cuchk__plain_call *operation) {
    /* A forked child runs its parent's static destructors, whose waits and clean-up can only fail. If it
     * tries to use the GPU, its allocations, copies and launches are still reported. */
    if (cuchk__is_forked_child()) return;
    if (operation->role == CUCHK__USES_GRAPH && CUCHK__LOAD(&capture_gave_no_graph) &&
        cuchk__is_about_arguments(call->status))
        return;
    if (operation->role != CUCHK__PROBES && call->status != cudaErrorInvalidDevice) {
        cuchk__fail(cuchk__traced(call), call->status, NULL);
        return;
    }
    cuchk__finding finding;
    cuchk__explain_status(cuchk__traced(call), call->status, &finding);
    finding.unsure = operation->role == CUCHK__PROBES;
    if (operation->role == CUCHK__NAMES_DEVICE)
        cuchk__note(&finding, "the call asked for device %d", operation->device);
    cuchk__refuse(&finding, &call->origin, NULL);
}

CUCHK__APART void cuchk__plain_after(cuchk__wrapped *call, cuchk__plain_call *operation) {
    bool succeeded = call->status == cudaSuccess;
    if (!succeeded && !cuchk__is_harmless(call->status)) report_plain_call(call, operation);
    cudaStream_t stream = cuchk__stream_of(&call->origin, operation->stream);
    if (operation->role == CUCHK__BEGINS_CAPTURE && succeeded)
        cuchk__capture_began(stream, cuchk__traced(call));
    if (operation->role == CUCHK__RESETS && (cuchk__flags() & CUCHK__GUARD)) cuchk__guard_sweep();
    if (operation->role == CUCHK__ENDS_CAPTURE) {
        cuchk__capture_ended(stream);
        CUCHK__STORE(&capture_gave_no_graph, !succeeded);
    }
}

bool cuchk__waiting_before(cuchk__wrapped *call, cuchk__waiting_call *operation) {
    (void)call;
    operation->journal_end = operation->scope == CUCHK__FOR_EVENT ? 0 : cuchk__journal_end();
    return true;
}

void cuchk__waiting_after(cuchk__wrapped *call, cuchk__waiting_call *operation) {
    if (cuchk__is_harmless(call->status) || (call->status != cudaSuccess && cuchk__is_forked_child())) return;
    if (call->status != cudaSuccess)
        cuchk__fail(cuchk__traced(call), call->status, NULL);
    else
        cuchk__after_wait(
            cuchk__flags() & CUCHK__GUARD ? cuchk__traced(call) : &call->origin,
            operation->scope == CUCHK__FOR_STREAM ? cuchk__stream_of(&call->origin, operation->stream) : NULL,
            operation->journal_end);
}

bool cuchk__allocating_before(cuchk__wrapped *call, cuchk__allocation *operation) {
    return !cuchk__before_allocation(cuchk__traced(call), operation);
}

void cuchk__allocating_after(cuchk__wrapped *call, cuchk__allocation *operation) {
    cuchk__after_allocation(&call->origin, operation, call->status);
}

bool cuchk__releasing_before(cuchk__wrapped *call, cuchk__release *operation) {
    cudaError_t found;
    return !cuchk__before_release(cuchk__traced(call), operation, &call->status, &found);
}

void cuchk__releasing_after(cuchk__wrapped *call, cuchk__release *operation) {
    cuchk__after_release(&call->origin, operation, call->status);
}

bool cuchk__copying_before(cuchk__wrapped *call, cuchk__transfer *operation) {
    call->status = cuchk__before_transfer(cuchk__traced(call), operation);
    return call->status == cudaSuccess;
}

void cuchk__copying_after(cuchk__wrapped *call, cuchk__transfer *operation) {
    cuchk__after_transfer(&call->origin, operation, call->status);
}

bool cuchk__setting_before(cuchk__wrapped *call, cuchk__memset_call *operation) {
    cuchk__finding finding;
    cuchk__copy *copy = &operation->transfer.copy;
    copy->is_fill = copy->src.is_absent = true;
    if (cuchk__check_memset_value(operation->value, copy->width, &finding))
        cuchk__emit(&finding, cuchk__traced(call));
    return cuchk__copying_before(call, &operation->transfer);
}

void cuchk__setting_after(cuchk__wrapped *call, cuchk__memset_call *operation) {
    cuchk__copying_after(call, &operation->transfer);
}

static cuchk__copy_side side_3d(struct cudaPitchedPtr pointer, struct cudaPos position) {
    size_t rows = cuchk__plus(cuchk__times(position.z, pointer.ysize), position.y);
    return (cuchk__copy_side){.start = pointer.ptr,
                              .pitch = pointer.pitch,
                              .slice_rows = pointer.ysize,
                              .offset = cuchk__plus(cuchk__times(rows, pointer.pitch), position.x)};
}

cuchk__copy cuchk__copy_3d(const struct cudaMemcpy3DParms *parameters) {
    if (!parameters || parameters->dstArray || parameters->srcArray)
        return (cuchk__copy){.dst.is_absent = true, .src.is_absent = true, .kind = cudaMemcpyDefault};
    return (cuchk__copy){.dst = side_3d(parameters->dstPtr, parameters->dstPos),
                         .src = side_3d(parameters->srcPtr, parameters->srcPos),
                         .width = parameters->extent.width,
                         .height = parameters->extent.height,
                         .depth = parameters->extent.depth,
                         .is_pitched = true,
                         .kind = parameters->kind};
}

cuchk__copy cuchk__copy_3d_peer(const struct cudaMemcpy3DPeerParms *parameters) {
    if (!parameters) return cuchk__copy_3d(NULL);
    return cuchk__copy_3d(&(struct cudaMemcpy3DParms){
        parameters->srcArray, parameters->srcPos, parameters->srcPtr, parameters->dstArray,
        parameters->dstPos, parameters->dstPtr, parameters->extent, cudaMemcpyDefault});
}
