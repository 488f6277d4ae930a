#include "runtime/streams.h"

#include <string.h>

bool cuchk__is_capturing(cudaStream_t stream) {
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    return cuchk__quietly(cudaStreamIsCapturing(stream, &capture)) == cudaErrorStreamCaptureImplicit ||
           capture != cudaStreamCaptureStatusNone;
}

enum cudaStreamCaptureMode cuchk__relax(void) {
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cuchk__quietly(cudaThreadExchangeStreamCaptureMode(&mode));
    return mode;
}

void cuchk__unrelax(enum cudaStreamCaptureMode mode) {
    cuchk__quietly(cudaThreadExchangeStreamCaptureMode(&mode));
}

static cudaError_t create_side_stream(cuchk__context *context) {
    cudaStream_t stream = context->side_stream;
    void *memory;
    cudaError_t status = stream ? cudaSuccess : cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    if (status != cudaSuccess) return status;
    context->side_stream = stream;
    status = cudaHostAlloc(&memory, sizeof(cuchk__mailbox), cudaHostAllocMapped);
    if (status != cudaSuccess) return status;
    cuchk__mailbox *mailbox = memset(memory, 0, sizeof(cuchk__mailbox));
    mailbox->self = mailbox;
    CUCHK__STORE(&context->mailbox, mailbox);
    return cudaSuccess;
}

cudaError_t cuchk__prepare_side_stream(cuchk__context *context) {
    if (CUCHK__LOAD(&context->mailbox)) return cudaSuccess;
    enum cudaStreamCaptureMode mode = cuchk__relax();
    cuchk__lock(CUCHK__LOCK_SIDE_STREAM);
    cudaError_t status =
        CUCHK__LOAD(&context->mailbox) ? cudaSuccess : cuchk__quietly(create_side_stream(context));
    cuchk__unlock(CUCHK__LOCK_SIDE_STREAM);
    cuchk__unrelax(mode);
    return status;
}

cudaError_t cuchk__on_side_stream(cuchk__context *context, cuchk__side_work *work, void *argument) {
    cudaError_t status = cuchk__prepare_side_stream(context);
    if (status != cudaSuccess) return status;
    enum cudaStreamCaptureMode mode = cuchk__relax();
    cuchk__lock(CUCHK__LOCK_SIDE_STREAM);
    status = cuchk__quietly(work(context->side_stream, context->mailbox, argument));
    cudaError_t waited = cuchk__quietly(cudaStreamSynchronize(context->side_stream));
    cuchk__unlock(CUCHK__LOCK_SIDE_STREAM);
    cuchk__unrelax(mode);
    return status != cudaSuccess ? status : waited;
}
