#include "api/failure.h"

#include <string.h>

#include "api/call.h"
#include "api/fault.h"
#include "guard/heap.h"
#include "runtime/captures.h"
#include "runtime/devices.h"

cuchk__shared cuchk__an_allocation_failed;

bool cuchk__is_about_arguments(cudaError_t status) {
    return !cuchk__fault_text(status) && !cuchk__is_capture_violation(status) &&
           !cuchk__is_startup_failure(status) && !cuchk__is_harmless(status) &&
           status != cudaErrorNoKernelImageForDevice && status != cudaErrorUnsupportedPtxVersion &&
           status != cudaErrorDevicesUnavailable;
}

void cuchk__note_driver_log(int status, cuchk__finding *finding) {
    char buffer[600];
    cuchk__text log = cuchk__text_in(buffer, sizeof buffer);
    cuchk__take_driver_log(status, &log);
    for (const char *line = buffer; *line; line += *line == '\n') {
        size_t length = strcspn(line, "\n");
        cuchk__note(finding, "the driver says: %.*s", (int)length, line);
        line += length;
    }
}

static void explain_capture(cudaError_t status, cuchk__finding *finding) {
    cuchk__capture capture = cuchk__open_capture();
    cuchk__find(finding, CUCHK__CAPTURE_VIOLATION, status, "%s",
                status == cudaErrorStreamCaptureInvalidated ? "an earlier call broke this stream capture"
                : status == cudaErrorStreamCaptureUnsupported
                    ? "this call is not allowed while a stream is being captured"
                : status == cudaErrorStreamCaptureImplicit
                    ? "the default stream cannot be used while a blocking stream is being captured"
                    : cudaGetErrorString(status));
    if (capture.serial) {
        finding->cause = cuchk__mix(CUCHK__CAPTURE_VIOLATION, capture.serial);
        cuchk__note(finding, "the capture began at %s, and will give no graph",
                    cuchk__where(&capture.began).text);
    }
    if (status == cudaErrorStreamCaptureUnjoined)
        cuchk__help(finding, "make the capturing stream wait for an event of each stream that it forked");
    else
        cuchk__help(finding, "a capture only records: use the Async calls on the captured stream, and move "
                             "waits, cudaMalloc and cudaFree outside it");
}

/* The statuses that have an id, for calls whose arguments cuchk did not see. */
static const struct {
    cudaError_t status;
    cuchk__id id;
    const char *message, *help;
} plain_statuses[] = {
    {cudaErrorMemoryAllocation, CUCHK__OUT_OF_MEMORY, "memory ran out, on the device or on the host",
     "free what is no longer needed; CUCHK_ALLOC or cuchk-auto gives the numbers"},
    {cudaErrorInvalidSymbol, CUCHK__BAD_SYMBOL, "the symbol is not a __device__ or __constant__ variable",
     "pass the variable itself: no quotes, no &, and not a pointer from cudaMalloc, which takes a plain "
     "copy"},
    {cudaErrorInvalidPitchValue, CUCHK__BAD_PITCH, "a pitch is smaller than a row, or too large",
     "a pitch is bytes: pass the one that the allocation returned"},
    {cudaErrorInvalidMemcpyDirection, CUCHK__COPY_DIRECTION, "this call does not take that direction",
     "use cudaMemcpyDefault, which infers it"},
    {cudaErrorLaunchOutOfResources, CUCHK__TOO_MANY_REGISTERS,
     "a launch needed more registers than a block has",
     "use fewer threads in a block; CUCHK_LAUNCH or cuchk-auto gives the numbers"},
    {cudaErrorCooperativeLaunchTooLarge, CUCHK__COOPERATIVE_TOO_LARGE,
     "a cooperative launch had more blocks than the GPU holds at once",
     "launch fewer; cuchk_cooperative(n) finds the number for you"},
};

static bool explain_plain_status(cudaError_t status, cuchk__finding *finding) {
    for (size_t i = 0; i < CUCHK__COUNT(plain_statuses); i++)
        if (plain_statuses[i].status == status)
            return cuchk__find(finding, plain_statuses[i].id, status, "%s", plain_statuses[i].message) &&
                   cuchk__help(finding, "%s", plain_statuses[i].help);
    return false;
}

static bool mentions(const cuchk__origin *origin, const cuchk__finding *finding, const char *word) {
    return strstr(finding->notes, word) || (origin->site.call && strstr(origin->site.call, word));
}

void cuchk__explain_status(const cuchk__origin *origin, cudaError_t status, cuchk__finding *finding) {
    if (cuchk__is_capture_violation(status)) {
        explain_capture(status, finding);
        return;
    }
    if (explain_plain_status(status, finding)) return;
    /* The log is read first, since the queries below may add to it. */
    cuchk__find(finding, CUCHK__CUDA_ERROR, status, "CUDA failed with %s (%d): %s", cudaGetErrorName(status),
                (int)status, cudaGetErrorString(status));
    cuchk__note_driver_log((int)status, finding);
    cuchk__machine machine = cuchk__machine_facts(origin->site.build);
    if (cuchk__check_machine(status, &machine, finding)) {
        finding->is_echo =
            status == cudaErrorDevicesUnavailable && cuchk__is_wrapped(origin) && cuchk__any_fault_was_said();
        return;
    }
    if (cuchk__status_help(status)) cuchk__help(finding, "%s", cuchk__status_help(status));
    if (mentions(origin, finding, "IpcGetMemHandle") && (cuchk__flags() & CUCHK__GUARD)) {
        cuchk__note(finding,
                    "under guard, device memory is fenced, and CUDA gives no IPC handle for such memory");
        cuchk__help(finding, "run with CUCHK_OPTIONS=guard=canary");
    }
    if (!finding->helps[0])
        cuchk__help(finding, "check the call's arguments against its entry in the CUDA Runtime API manual");
}

cudaError_t cuchk__refuse(cuchk__finding *finding, const cuchk__origin *origin, const char *consequence) {
    char unused[1];
    cuchk__text log = cuchk__text_in(unused, sizeof unused);
    cuchk__take_driver_log(0, &log);
    if (consequence)
        cuchk__note(finding, "%s (%s)", consequence, cudaGetErrorName(finding->status));
    else if (finding->id != CUCHK__CUDA_ERROR)
        cuchk__note(finding, "CUDA's status is %s", cudaGetErrorName(finding->status));
    cuchk__quietly(finding->status); /* before a handler can throw */
    return cuchk__emit(finding, origin);
}

CUCHK__COLD cudaError_t cuchk__fail(const cuchk__origin *origin, cudaError_t status,
                                    const char *consequence) {
    if (cuchk__is_harmless(status)) return status;
    if (cuchk__fault_text(status)) return cuchk__report_fault(origin, status);
    cuchk__finding finding;
    cuchk__explain_status(origin, status, &finding);
    return cuchk__refuse(&finding, origin, consequence);
}

CUCHK__COLD cudaError_t cuchk__report_null(const cuchk__origin *origin, const char *what) {
    cuchk__finding finding;
    cuchk__find(&finding, CUCHK__NULL_POINTER, cudaErrorInvalidValue, "the %s is NULL", what);
    cuchk__help(&finding, "pass the address of a variable, with &");
    return cuchk__emit(&finding, origin);
}

static cuchk__id id_last_said(void) {
    const cuchk_report *said = cuchk_last_report();
    return said && said->status != cudaSuccess ? cuchk__id_nearest(said->id) : CUCHK__CUDA_ERROR;
}

CUCHK__COLD cudaError_t cuchk__echo(const cuchk__origin *origin, cudaError_t status) {
    cuchk__finding finding;
    cuchk__find(&finding, id_last_said(), status, "%s", cudaGetErrorString(status));
    finding.is_echo = true;
    return cuchk__emit(&finding, origin);
}

bool cuchk__excuse_plain_free(const cuchk__origin *origin, cudaError_t status, const char *evidence) {
    bool is_free = evidence && (strstr(evidence, "cudaFree(") || strstr(evidence, "cudaFreeAsync(") ||
                                strstr(evidence, "cuMemFree_v2") || strstr(evidence, "cuMemFreeAsync"));
    if (!is_free || (status != cudaErrorInvalidValue && status != cudaErrorNotSupported) ||
        cuchk__is_wrapped(origin) || !cuchk__has_fenced_buffers())
        return false;
    cuchk__finding notice;
    cuchk__give_up_fences(&notice);
    cuchk__emit(&notice, origin);
    return true;
}

CUCHK__COLD cudaError_t cuchk__report_earlier(const cuchk__origin *origin, cudaError_t status,
                                              bool was_said) {
    if (cuchk__fault_text(status)) return cuchk__report_fault(origin, status);
    if (cuchk__is_ignored(CUCHK__EARLIER_ERROR)) return cudaSuccess;
    if (was_said) return cuchk__is_ignored(id_last_said()) ? cudaSuccess : cuchk__echo(origin, status);
    cuchk__finding cause, finding;
    cuchk__explain_status(&(cuchk__origin){.site.build = origin->site.build, .trace = origin->trace}, status,
                          &cause);
    if (cuchk__excuse_plain_free(origin, status, cause.notes)) return cudaSuccess;

    const cuchk__origin *previous = &cuchk__this_thread.last_call;
    cuchk__find(&finding, CUCHK__EARLIER_ERROR, status,
                "an earlier CUDA call or launch failed with %s, and nothing checked it",
                cudaGetErrorName(status));
    finding.cause = cause.cause;
    cuchk__phrase after = cuchk__is_known(previous) ? cuchk__say("after %s and ", cuchk__where(previous).text)
                                                    : (cuchk__phrase){""};
    cuchk__note(&finding, "it failed %sbefore %s", after.text,
                cuchk__is_known(origin) ? "this line, which is not the cause" : "the program's exit");
    if (cause.id == CUCHK__CUDA_ERROR)
        cuchk__note(&finding, "the status means: %s", cudaGetErrorString(status));
    else
        cuchk__note(&finding, "%s (see `cuchk explain %s`)", cause.message, cuchk__id_text(cause.id));
    cuchk__text notes = {finding.notes, sizeof finding.notes, strlen(finding.notes)};
    cuchk__append(&notes, "%s", cause.notes);
    if (cause.id != CUCHK__CUDA_ERROR || cuchk__status_help(status) || strstr(cause.helps, "guard"))
        memcpy(finding.helps, cause.helps, sizeof finding.helps);
    if (status == cudaErrorInvalidValue && !cause.notes[0] && !cuchk__is_wrapped(origin) &&
        cuchk__has_fenced_buffers())
        cuchk__help(&finding, "if it was a plain cudaFree of memory from CUCHK_ALLOC, guard's fence is the "
                              "cause: use CUCHK_FREE, or guard=canary");
    cuchk__help(
        &finding,
        cuchk__is_wrapped(origin)
            ? "check the status of the CUDA calls in between"
            : "wrap the calls in between in CUCHK(...), and launch with CUCHK_LAUNCH; or link cuchk-auto");
    cuchk__help(&finding, "if the program handled that failure, clear it with cudaGetLastError()");
    return cuchk__emit(&finding, cuchk__is_known(origin) ? origin
                                                         : &(cuchk__origin){{previous->site.file,
                                                                             previous->site.line, NULL, NULL},
                                                                            previous->trace});
}
