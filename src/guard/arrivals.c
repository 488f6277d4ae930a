#include "guard/arrivals.h"

#include <stdlib.h>

#include "guard/inspect.h"
#include "report/emit.h"
#include "runtime/pointers.h"
#include "runtime/streams.h"

typedef struct awaited_arrival {
    struct awaited_arrival *next;
    cuchk__arrival arrival;
    cuchk__pointer source;
    cuchk__origin origin;
    cuchk__poison_scan scan;
} awaited_arrival;

/* Under CUCHK__LOCK_JOURNAL, which no thread holds while it calls CUDA. */
static awaited_arrival *poisoned_arrivals;

static cudaError_t report_poison(const awaited_arrival *found) {
    cuchk__finding finding;
    cuchk__explain_poison(&found->scan, &found->arrival, &found->source.buffer,
                          found->source.address - found->source.buffer.start, &finding);
    return cuchk__error_count() != found->source.buffer.errors_before ? cudaSuccess
                                                                      : cuchk__emit(&finding, &found->origin);
}

typedef struct end_probe {
    const cuchk__buffer *buffer;
    uint64_t ends[2];
} end_probe;

static cudaError_t read_both_ends(cudaStream_t stream, cuchk__mailbox *mailbox, void *argument) {
    (void)mailbox;
    end_probe *probe = argument;
    const char *start = (const char *)probe->buffer->start;
    cudaError_t status = cudaMemcpyAsync(&probe->ends[0], start, 8, cudaMemcpyDefault, stream);
    return status != cudaSuccess ? status
                                 : cudaMemcpyAsync(&probe->ends[1], start + (probe->buffer->size / 8 - 1) * 8,
                                                   8, cudaMemcpyDefault, stream);
}

static bool was_never_set(uintptr_t address, cuchk__context *context, cuchk__buffer *buffer) {
    cuchk__record record;
    end_probe probe = {buffer, {0, 0}};
    cuchk__lock(CUCHK__LOCK_GUARD);
    *buffer = cuchk__describe(address, &record).buffer;
    if (record.protection != CUCHK__UNGUARDED && !buffer->is_freed && buffer->size >= 8)
        cuchk__on_side_stream(context, read_both_ends, &probe);
    cuchk__unlock(CUCHK__LOCK_GUARD);
    return probe.ends[0] == CUCHK__POISON && probe.ends[1] == CUCHK__POISON;
}

/* A float NaN does not show where it came from. It is blamed on poison only if the kernel that last had its
 * buffer was also given one that nothing has written. */
static cudaError_t trace_plain_nan(const cuchk__buffer *source, const cuchk__origin *origin) {
    cuchk__journal_entry launch;
    cuchk__context *context = cuchk__peek_context();
    if (!context || cuchk__error_count() != source->errors_before ||
        !cuchk__last_launch_with(source, cuchk__journal_end(), &launch))
        return cudaSuccess;
    for (unsigned i = 0; i < launch.word_count; i++) {
        cuchk__buffer input;
        if (launch.words[i].value - source->start < source->size ||
            !was_never_set(launch.words[i].value, context, &input))
            continue;
        cuchk__finding finding;
        cuchk__find(
            &finding, CUCHK__UNINITIALIZED, cudaSuccess,
            "the data copied to the host has a NaN, probably computed from memory that was never set");
        cuchk__note(&finding,
                    "`%s`, launched at %s, was given a buffer that nothing has written, in argument %u",
                    cuchk__kernel_name(launch.name).text, cuchk__where(&launch.origin).text,
                    launch.words[i].position);
        cuchk__note_history(&finding, &input);
        cuchk__help(&finding, "copy that input to the device, or clear it, before the launch");
        return cuchk__emit(&finding, origin);
    }
    return cudaSuccess;
}

cudaError_t cuchk__inspect_arrival(const cuchk__arrival *arrival, const cuchk__pointer *source,
                                   const cuchk__origin *origin) {
    awaited_arrival arrived = {NULL, *arrival, *source, *origin, cuchk__scan_for_poison(arrival)};
    if (arrived.scan.found) return report_poison(&arrived);
    return arrived.scan.has_plain_nan ? trace_plain_nan(&source->buffer, origin) : cudaSuccess;
}

/* Runs on CUDA's thread, where a handler could not call CUDA, so the report has to wait. */
static void CUDART_CB scan_on_arrival(void *argument) {
    awaited_arrival *awaited = argument;
    awaited->scan = cuchk__scan_for_poison(&awaited->arrival);
    if (!awaited->scan.found) {
        free(awaited);
        return;
    }
    cuchk__lock(CUCHK__LOCK_JOURNAL);
    awaited->next = poisoned_arrivals;
    poisoned_arrivals = awaited;
    cuchk__unlock(CUCHK__LOCK_JOURNAL);
}

void cuchk__await_arrival(const cuchk__arrival *arrival, const cuchk__pointer *source,
                          const cuchk__origin *origin, cudaStream_t stream) {
    awaited_arrival *awaited = malloc(sizeof *awaited);
    if (!awaited) return;
    *awaited = (awaited_arrival){.arrival = *arrival, .source = *source, .origin = *origin};
    if (cuchk__quietly(cudaLaunchHostFunc(stream, scan_on_arrival, awaited)) != cudaSuccess) free(awaited);
}

CUCHK__COLD cudaError_t cuchk__report_arrivals(void) {
    for (cudaError_t status = cudaSuccess;;) {
        cuchk__lock(CUCHK__LOCK_JOURNAL);
        awaited_arrival *first = poisoned_arrivals;
        if (first) poisoned_arrivals = first->next;
        cuchk__unlock(CUCHK__LOCK_JOURNAL);
        if (!first) return status;
        awaited_arrival found = *first;
        free(first);
        cudaError_t reported = report_poison(&found);
        if (status == cudaSuccess) status = reported;
    }
}
