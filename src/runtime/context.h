/* What cuchk keeps for each CUDA context. A reset makes a new one, so nothing here goes stale. */
#ifndef CUCHK_RUNTIME_CONTEXT_H
#define CUCHK_RUNTIME_CONTEXT_H

#include <cuchk/detail/assertion.h>

#include "report/origin.h"
#include "runtime/driver.h"

enum { CUCHK__JOURNAL_SIZE = 4096, CUCHK__STAGING_BYTES = 72 * 1024 };

/* Pinned host memory that the GPU writes, and that can still be read after a fault. */
typedef struct cuchk__mailbox {
    cuchk_detail_assertion assertion;
    volatile uint32_t finished[CUCHK__JOURNAL_SIZE]; /* the serial of the launch in each journal slot */
    struct cuchk__mailbox *self;
    uint64_t staging[CUCHK__STAGING_BYTES / 8]; /* guard's */
} cuchk__mailbox;

/* Lives until exit; its CUDA objects only as long as the context. */
typedef struct cuchk__context {
    struct cuchk__context *next;
    unsigned long long id;
    CUcontext handle;
    bool is_primary;
    const cuchk_device_info *device;
    cuchk__shared fault_was_said, fault_was_caught; /* by a report, or by CUCHK_TRY */
    volatile uint64_t inspected; /* guard has read the canaries of the launches below this serial */
    struct cuchk__kernel_entry *kernels[128]; /* under CUCHK__LOCK_FACTS */
    cuchk_detail_assertion assertion;         /* likewise: a copy of the one that failed */

    /* Created under CUCHK__LOCK_SIDE_STREAM. */
    cudaStream_t side_stream;
    cuchk__mailbox *volatile mailbox;

    /* Under CUCHK__LOCK_JOURNAL: launches below these serials have finished cleanly. */
    uint64_t waited;
    cuchk__origin last_wait;
    struct {
        uintptr_t stream;
        uint64_t waited;
    } streams[64];
} cuchk__context;

/* The calling thread's context, which is created if need be, as by any runtime call. */
cudaError_t cuchk__use_context(cuchk__context **context);

/* The same, but NULL if there is none yet. */
cuchk__context *cuchk__peek_context(void);

/* All that were ever seen, linked by `next`. */
cuchk__context *cuchk__all_contexts(void);

bool cuchk__context_is_alive(const cuchk__context *context);

/* Makes a context current, and returns the one to put back with cuchk__cu.CtxSetCurrent. */
CUcontext cuchk__switch_context(const cuchk__context *context);

/* Whether this process was forked from the one that started CUDA. */
bool cuchk__is_forked_child(void);

#endif
