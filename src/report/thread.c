#include "report/thread.h"

CUCHK__THREAD_LOCAL cuchk__thread cuchk__this_thread;

/* Only scopes that have failed take an entry, so nesting itself has no limit. */
static CUCHK__THREAD_LOCAL struct {
    int count;
    struct {
        int depth;
        cudaError_t status;
    } of[64];
} try_failures;

cudaError_t cuchk__try_failure(void) {
    int top = try_failures.count - 1;
    return top >= 0 && try_failures.of[top].depth == cuchk__this_thread.try_depth
               ? try_failures.of[top].status
               : cudaSuccess;
}

void cuchk__try_record(cudaError_t status) {
    if (cuchk__try_failure() != cudaSuccess || try_failures.count == CUCHK__COUNT(try_failures.of)) return;
    try_failures.of[try_failures.count].depth = cuchk__this_thread.try_depth;
    try_failures.of[try_failures.count++].status = status;
}

int cuchk_detail_try_begin(void) {
    return ++cuchk__this_thread.try_depth;
}

void cuchk_detail_try_abandon(int cuchk_level) {
    if (cuchk__this_thread.try_depth >= cuchk_level) cuchk__this_thread.try_depth = cuchk_level - 1;
    while (try_failures.count > 0 && try_failures.of[try_failures.count - 1].depth >= cuchk_level)
        try_failures.count--;
}
