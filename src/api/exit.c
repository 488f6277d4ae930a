#include "api/exit.h"

#include <stdlib.h>

#include "api/call.h"
#include "api/failure.h"
#include "api/wait.h"
#include "guard/leaks.h"

cuchk__shared cuchk__is_closing;

static void report_what_is_left(void) {
    enum { MOST_SECONDS = 2 };
    const cuchk__origin at_exit = {{NULL, 0, NULL, NULL}, NULL};
    cudaError_t stale = cudaGetLastError();
    if (cuchk__is_worth_reporting_late(stale) && !cuchk__fault_text(stale))
        cuchk__report_earlier(&at_exit, stale, false);
    for (cuchk__context *context = cuchk__all_contexts(); context; context = context->next)
        cuchk__drain(context, MOST_SECONDS, &at_exit);
    if (cuchk__flags() & CUCHK__GUARD) cuchk__report_leaks_last();
}

static void close_down(void) {
    cuchk__this_thread.inside++;
    if (cuchk__begin_exit() && !cuchk__is_forked_child()) report_what_is_left();
    cuchk__this_thread.inside--;
    CUCHK__STORE(&cuchk__is_closing, 1);
}

CUCHK__COLD bool cuchk__watch_exit(void) {
    static bool is_registered;
    if (!cuchk__peek_context()) return false;
    cuchk__lock(CUCHK__LOCK_FACTS);
    if (!is_registered) is_registered = atexit(close_down) == 0;
    bool is_watching = is_registered;
    cuchk__unlock(CUCHK__LOCK_FACTS);
    return is_watching;
}
