/* Streams: the program's, its captures, and one of cuchk's own that disturbs neither. */
#ifndef CUCHK_RUNTIME_STREAMS_H
#define CUCHK_RUNTIME_STREAMS_H

#include "report/finding.h"
#include "runtime/context.h"

static inline bool cuchk__is_per_thread(const cuchk__origin *origin) {
    return origin->site.build && origin->site.build->per_thread_stream;
}

/* Stream 0 as the caller's file means it. */
static inline cudaStream_t cuchk__stream_of(const cuchk__origin *origin, cudaStream_t stream) {
    return stream ? stream : cuchk__is_per_thread(origin) ? cudaStreamPerThread : cudaStreamLegacy;
}

/* Also true where using the stream would break another stream's capture. */
bool cuchk__is_capturing(cudaStream_t stream);

/* Lets this thread allocate and query while any thread captures. Pass the result to cuchk__unrelax. */
enum cudaStreamCaptureMode cuchk__relax(void);
void cuchk__unrelax(enum cudaStreamCaptureMode mode);

/* Creates the current context's side stream and mailbox if need be. */
cudaError_t cuchk__prepare_side_stream(cuchk__context *context);

/* Runs `work` on the current context's side stream, one thread at a time, and waits for that alone. */
typedef cudaError_t cuchk__side_work(cudaStream_t stream, cuchk__mailbox *mailbox, void *argument);
cudaError_t cuchk__on_side_stream(cuchk__context *context, cuchk__side_work *work, void *argument);

#endif
