/* The kinds of call in calls.def. Each has the facts that a row fills in, a `before` that returns false if
 * it has settled the call's status itself, and an `after`. */
#ifndef CUCHK_AUTO_OPERATIONS_H
#define CUCHK_AUTO_OPERATIONS_H

#include "api/allocation.h"
#include "api/release.h"
#include "api/transfer.h"
#include "auto/interception.h"
#include "runtime/journal.h"

#define CUCHK__OPERATION(kind, facts)                                                                        \
    typedef facts cuchk__##kind##_facts;                                                                     \
    bool cuchk__##kind##_before(cuchk__wrapped *call, cuchk__##kind##_facts *operation);                     \
    void cuchk__##kind##_after(cuchk__wrapped *call, cuchk__##kind##_facts *operation);

typedef struct cuchk__plain_call {
    enum {
        CUCHK__ORDINARY,
        CUCHK__PROBES, /* programs use it to see whether there is a GPU */

        CUCHK__USES_GRAPH,
        CUCHK__NAMES_DEVICE,
        CUCHK__RESETS,
        CUCHK__BEGINS_CAPTURE,
        CUCHK__ENDS_CAPTURE
    } role;
    int device;
    cudaStream_t stream;
} cuchk__plain_call;

typedef struct cuchk__waiting_call {
    enum { CUCHK__FOR_DEVICE, CUCHK__FOR_STREAM, CUCHK__FOR_EVENT } scope;
    cudaStream_t stream;
    uint64_t journal_end;
} cuchk__waiting_call;

typedef struct cuchk__memset_call {
    cuchk__transfer transfer;
    int value;
} cuchk__memset_call;

typedef struct cuchk__launching_call {
    const void *function; /* or its handle */
    bool is_graph, is_cooperative;
    dim3 grid, block;
    size_t shared;
    cudaStream_t stream;
    void **args;
    const cudaLaunchConfig_t *config; /* if given, stands for the fields above */
    /* Filled in before the call. */
    cuchk_kernel unknown_kernel;
    cuchk__launch launch;
} cuchk__launching_call;

CUCHK__OPERATION(plain, cuchk__plain_call)
CUCHK__OPERATION(waiting, cuchk__waiting_call)
CUCHK__OPERATION(allocating, cuchk__allocation)
CUCHK__OPERATION(releasing, cuchk__release)
CUCHK__OPERATION(copying, cuchk__transfer)
CUCHK__OPERATION(setting, cuchk__memset_call)
CUCHK__OPERATION(launching, cuchk__launching_call)

/* Either kind of 3-D copy. An array side leaves the width unknown, and so nothing is checked. */
cuchk__copy cuchk__copy_3d(const struct cudaMemcpy3DParms *parameters);
cuchk__copy cuchk__copy_3d_peer(const struct cudaMemcpy3DPeerParms *parameters);

#endif
