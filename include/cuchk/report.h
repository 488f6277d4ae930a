/** @file
 * What follows a failure: reports, the handler, options and CUCHK_TRY.
 *
 * By default an error prints its report to stderr and exits, with 69 if the machine is at fault and 70
 * if the program or its build is. A warning is printed once per line of code.
 */
#ifndef CUCHK_REPORT_H
#define CUCHK_REPORT_H

#include "check.h"

CUCHK_DETAIL_BEGIN_C

/** How sure and how serious a report is. */
typedef enum cuchk_severity {
    CUCHK_SEVERITY_NOTE = 0,    /**< Information that an option asked for. */
    CUCHK_SEVERITY_WARNING = 1, /**< Legal, but probably wrong. */
    CUCHK_SEVERITY_ERROR = 2    /**< Certainly wrong. */
} cuchk_severity;

/** One finding. Later versions may add fields at the end. */
typedef struct cuchk_report {
    const char *id;          /**< The stable name, such as "too-many-registers". */
    const char *message;     /**< The problem in one line. */
    const char *text;        /**< The whole report as printed: at most 8 KiB, ending in a newline. */
    cuchk_severity severity; /**< After the `strict` option was applied. */
    cudaError_t status;      /**< What the macro yields; `cudaSuccess` for a warning. */
    int library_status;      /**< The other library's own status for `library-error`, else 0. */
    int exit_code;           /**< 69 or 70 for an error, else 0. */
    cuchk_site site;         /**< The line that the report is about. */
} cuchk_report;

/** Receives reports. It may call cuchk, throw or never return; reports that it causes itself
 * reach it too, and are printed once they nest three deep. `report` is valid during the call.
 */
typedef void (*cuchk_handler)(const cuchk_report *report, void *user);

/** This thread's last report, printed or not, or NULL if there was none.
 * @contract cuchk owns the report until this thread's next one. Thread-safe. Does not wait.
 */
const cuchk_report *cuchk_last_report(void);

/** Replaces printing and exiting for the whole process; NULL restores them. The handler runs on the
 * thread that failed, for every error and once per line for a warning. `json=FILE` is still written.
 * @contract `user` stays the caller's. Thread-safe. Does not wait.
 */
void cuchk_set_handler(cuchk_handler handler, void *user);

/** Applies comma-separated options, at most 4095 bytes, on top of `CUCHK_OPTIONS` and earlier calls.
 * @return `cudaErrorInvalidValue`, after a `bad-option` warning, if an item is wrong. The rest apply.
 * @contract Copies the text. Thread-safe. Does not wait.
 */
cudaError_t cuchk_set_options(const char *options);

/** @cond */
int cuchk_detail_try_begin(void);
void cuchk_detail_try_abandon(int cuchk_level);
CUCHK_DETAIL_MUST_USE cudaError_t cuchk_detail_try_end(int cuchk_whose, int cuchk_value, cuchk_site cuchk_at);
/** @endcond */

CUCHK_DETAIL_END_C

#include "detail/try.h"

/** Evaluates an expression without printing or exiting, and yields the first failure inside it.
 *
 * The expression may be a checking macro, any call that CUCHK takes, or a function that uses them.
 * cuchk_last_report() has the details. It nests, and a C++ exception may leave it; `longjmp` may not.
 * @contract Affects this thread only. Waits only if the expression does.
 */
#define CUCHK_TRY(...) CUCHK_DETAIL_TRY(CUCHK_DETAIL_SITE("CUCHK_TRY(" #__VA_ARGS__ ")"), __VA_ARGS__)

#endif
