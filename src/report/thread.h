/* What each thread keeps between calls, and its CUCHK_TRY scopes. */
#ifndef CUCHK_REPORT_THREAD_H
#define CUCHK_REPORT_THREAD_H

#include "report/origin.h"

typedef struct cuchk__thread {
    int inside; /* while positive, CUDA calls are cuchk's own and cuchk-auto lets them through */
    int try_depth;
    cudaError_t owed;         /* the last error that cuchk-auto took, and keeps for the program */
    cudaError_t wrapper_said; /* the last failure that cuchk-auto dealt with */
    unsigned raw_calls;       /* changes wherever the program may have freed memory behind cuchk's back */
    bool has_checked_version, watches_exit;
    cuchk__origin last_call;
} cuchk__thread;

extern CUCHK__THREAD_LOCAL cuchk__thread cuchk__this_thread;

/* The innermost CUCHK_TRY keeps only its first failure. */
void cuchk__try_record(cudaError_t status);
cudaError_t cuchk__try_failure(void);

#endif
