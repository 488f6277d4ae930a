#include "report/emit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "report/format.h"
#include "report/settings.h"
#include "report/thread.h"

static CUCHK__THREAD_LOCAL cuchk__document last_document;
static CUCHK__THREAD_LOCAL bool runs_the_exit, handler_heard_last;

/* Under CUCHK__LOCK_REPORT. */
static struct {
    uint64_t said[8192];
    size_t said_count;
    unsigned error_count;
    bool exiting, json_failed;
    int exit_code;
    long exit_code_owner; /* a forked child does not inherit its parent's failure */
    void (*last_hook)(void);
} delivery;

/* Once the table is nearly full, reports repeat rather than go missing. */
static bool is_first_time(uint64_t key) {
    key |= 1;
    size_t slot = (size_t)(key >> 1) % CUCHK__COUNT(delivery.said);
    for (; delivery.said[slot]; slot = (slot + 1) % CUCHK__COUNT(delivery.said))
        if (delivery.said[slot] == key) return false;
    if (delivery.said_count < CUCHK__COUNT(delivery.said) * 7 / 8) {
        delivery.said[slot] = key;
        delivery.said_count++;
    }
    return true;
}

static void print_report(const cuchk_report *report) {
    fputs(report->text, stderr);
    fflush(stderr);
}

static void write_json(const cuchk_report *report) {
    static char buffer[CUCHK__JSON_LINE_LIMIT];
    const char *path = cuchk__the_settings.options.json_path;
    if (!*path || report->severity == CUCHK_SEVERITY_NOTE) return;
    cuchk__text line = cuchk__text_in(buffer, sizeof buffer);
    cuchk__append_report_json(&line, report);
    int error = cuchk__append_to_file(path, line.data, line.length);
    if (!error || delivery.json_failed) return;
    delivery.json_failed = true;
    fprintf(stderr, "cuchk: warning: cannot append to json=%s: %s [cuchk:bad-option]\n",
            cuchk__clip(path).text, strerror(error));
}

static int settle_exit_code(int exit_code) {
    cuchk__lock(CUCHK__LOCK_REPORT);
    void (*hook)(void) = delivery.last_hook;
    cuchk__unlock(CUCHK__LOCK_REPORT);
    if (hook) hook();
    cuchk__lock(CUCHK__LOCK_REPORT);
    if (exit_code == 0 && delivery.exit_code_owner == cuchk__process_id()) exit_code = delivery.exit_code;
    cuchk__unlock(CUCHK__LOCK_REPORT);
    return exit_code;
}

static void fail_at_exit(int exit_code) {
    if (delivery.exit_code_owner == cuchk__process_id()) return;
    delivery.exit_code = exit_code;
    delivery.exit_code_owner = cuchk__process_id();
    cuchk__run_last_at_exit(settle_exit_code);
}

/* A handler that fails inside cuchk would recurse for ever. A flag cannot tell, since a handler may throw
 * and leave it set; a stack that has grown by a whole report each time can. */
static void call_handler(cuchk_handler handler, void *user, const cuchk_report *report, bool first_time) {
    enum { DEEPEST = 3 };
    static CUCHK__THREAD_LOCAL struct nesting {
        uintptr_t position;
        int depth;
    } nesting;
    struct nesting outer = nesting;
    uintptr_t position = CUCHK__STACK_POSITION();
    int depth = position + sizeof(cuchk__document) < outer.position ? outer.depth + 1 : 1;
    if (depth > DEEPEST) {
        if (first_time) print_report(report);
        return;
    }
    nesting = (struct nesting){position, depth};
    handler(report, user);
    nesting = outer;
}

/* Another thread is already exiting, and this one must not go on with what has just failed. The wait is
 * bounded, since a static destructor may be trying to join it. */
static void await_exit(int exit_code) {
    for (int waited = 0; waited < 3000; waited++) cuchk__sleep_a_millisecond();
    fflush(NULL);
    _Exit(exit_code);
}

static void deliver(const cuchk_report *report, uint64_t key, bool is_echo, bool is_wrapped) {
    bool is_error = report->severity == CUCHK_SEVERITY_ERROR;
    cuchk__lock(CUCHK__LOCK_REPORT);
    unsigned flags = cuchk__the_settings.options.flags;
    cuchk_handler handler = cuchk__the_settings.handler;
    void *user = cuchk__the_settings.user;
    bool first_time = !is_echo && is_first_time(key);
    if (first_time) write_json(report);
    if (first_time && !handler) print_report(report);

    bool continues = (flags & CUCHK__ON_ERROR_CONTINUE) ||
                     (is_wrapped && !(flags & (CUCHK__ON_ERROR_EXIT | CUCHK__ON_ERROR_ABORT)));
    bool stops = is_error && !handler && !continues;
    bool exits = stops && !delivery.exiting;
    if (is_error && (stops || delivery.exiting || (is_wrapped && !handler))) fail_at_exit(report->exit_code);
    delivery.error_count += is_error;
    delivery.exiting |= exits;
    cuchk__unlock(CUCHK__LOCK_REPORT);

    /* What runs next is the user's code, and may not come back. */
    int inside = cuchk__this_thread.inside;
    cuchk__this_thread.inside = 0;
    /* It hears of each failure of a macro, also one that cuchk-auto met first and kept quiet about. */
    handler_heard_last =
        handler && (first_time || (is_error && !is_wrapped && !(is_echo && handler_heard_last)));
    if (handler_heard_last) call_handler(handler, user, report, first_time);
    if (stops && (flags & CUCHK__ON_ERROR_ABORT)) abort();
    runs_the_exit |= exits;
    if (exits) exit(report->exit_code);
    if (stops && !runs_the_exit) await_exit(report->exit_code);
    cuchk__this_thread.inside = inside;
}

static cuchk_severity severity_of(const cuchk__finding *finding) {
    cuchk__grade grade = cuchk__id_grade(finding->id);
    if (grade == CUCHK__GRADE_NOTE) return CUCHK_SEVERITY_NOTE;
    if (grade == CUCHK__GRADE_NOTICE) return CUCHK_SEVERITY_WARNING;
    bool is_warning = grade == CUCHK__GRADE_WARNING || finding->unsure;
    return is_warning && !(cuchk__flags() & CUCHK__STRICT) ? CUCHK_SEVERITY_WARNING : CUCHK_SEVERITY_ERROR;
}

static void copy_document(cuchk__document *to, const cuchk__document *from) {
    *to = *from;
    to->report.message = to->message;
    to->report.text = to->text;
}

CUCHK__COLD static cudaError_t emit_finding(const cuchk__finding *finding, const cuchk__origin *origin,
                                            bool is_wrapped, bool trying) {
    bool ignored = cuchk__is_ignored(finding->id);
    if (ignored && (finding->unsure || cuchk__id_grade(finding->id) <= CUCHK__GRADE_WARNING))
        return cudaSuccess;
    cuchk_severity severity = severity_of(finding);
    /* The caller of CUCHK_TRY will look for the failure's report, not for a later warning. */
    if (trying && severity != CUCHK_SEVERITY_ERROR && cuchk__try_failure() != cudaSuccess) return cudaSuccess;

    cuchk__document document;
    cuchk__compose(&document, finding, severity, origin);
    if (finding->is_echo && last_document.report.id == document.report.id &&
        last_document.report.status == document.report.status)
        copy_document(&document, &last_document);
    else if (!finding->is_echo || !last_document.report.id)
        copy_document(&last_document, &document);
    if (trying && severity == CUCHK_SEVERITY_ERROR) cuchk__try_record(document.report.status);
    if (!trying && !ignored) {
        uint64_t key =
            finding->cause ? cuchk__mix(0, finding->cause) : cuchk__mix(cuchk__line_key(origin), finding->id);
        deliver(&document.report, key, finding->is_echo, is_wrapped);
    }
    return document.report.status;
}

cudaError_t cuchk__emit(const cuchk__finding *finding, const cuchk__origin *origin) {
    return cuchk__emit_about(finding, origin, origin);
}

cudaError_t cuchk__emit_about(const cuchk__finding *finding, const cuchk__origin *blamed,
                              const cuchk__origin *noticed) {
    return emit_finding(finding, blamed, cuchk__is_wrapped(noticed), cuchk__this_thread.try_depth > 0);
}

cudaError_t cuchk__emit_unconditionally(const cuchk__finding *finding, const cuchk__origin *origin) {
    return emit_finding(finding, origin, false, false);
}

const cuchk_report *cuchk_last_report(void) {
    return last_document.report.id ? &last_document.report : NULL;
}

bool cuchk__begin_exit(void) {
    cuchk_detail_try_abandon(1);
    runs_the_exit = true;
    cuchk__lock(CUCHK__LOCK_REPORT);
    bool is_orderly = !delivery.exiting;
    delivery.exiting = true;
    cuchk__unlock(CUCHK__LOCK_REPORT);
    return is_orderly;
}

unsigned cuchk__error_count(void) {
    cuchk__lock(CUCHK__LOCK_REPORT);
    unsigned count = delivery.error_count;
    cuchk__unlock(CUCHK__LOCK_REPORT);
    return count;
}

void cuchk__report_last_at_exit(void (*hook)(void)) {
    cuchk__lock(CUCHK__LOCK_REPORT);
    delivery.last_hook = hook;
    cuchk__run_last_at_exit(settle_exit_code);
    cuchk__unlock(CUCHK__LOCK_REPORT);
}
