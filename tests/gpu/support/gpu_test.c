#include "gpu_test.h"

#include "require_gpu.h"
#include "transcript.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REPORTS_KEPT = 16, NOTES_KEPT = 256, LONGEST_MESSAGE = 1 << 17 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static seen_report unclaimed[REPORTS_KEPT];
static size_t unclaimed_count;
static char note_ids[NOTES_KEPT][sizeof unclaimed->id];
static size_t note_count;
static bool suite_is_over;

static void keep(const cuchk_report *report) {
    if (report->severity == CUCHK_SEVERITY_NOTE) {
        if (note_count < NOTES_KEPT) snprintf(note_ids[note_count++], sizeof *note_ids, "%s", report->id);
    } else if (unclaimed_count < REPORTS_KEPT) {
        seen_report *seen = &unclaimed[unclaimed_count++];
        *seen = (seen_report){.severity = report->severity,
                              .status = report->status,
                              .library_status = report->library_status,
                              .exit_code = report->exit_code,
                              .file = report->site.file ? report->site.file : "",
                              .line = report->site.line};
        snprintf(seen->id, sizeof seen->id, "%s", report->id);
        snprintf(seen->text, sizeof seen->text, "%s", report->text);
    }
}

static void record(const cuchk_report *report, void *user) {
    (void)user;
    log_transcript(suite_is_over ? "at exit" : tcase_name(), report->text);
    if (suite_is_over) {
        fflush(stdout);
        fprintf(stderr, "unexpected report at exit:\n%s", report->text);
        _Exit(EXIT_FAILURE);
    }
    pthread_mutex_lock(&lock);
    keep(report);
    pthread_mutex_unlock(&lock);
}

void gpu_test_record_reports(void) {
    cuchk_set_handler(record, NULL);
}

static const seen_report *take_oldest(void) {
    static seen_report taken;
    if (unclaimed_count == 0) return NULL;
    taken = unclaimed[0];
    memmove(unclaimed, unclaimed + 1, --unclaimed_count * sizeof *unclaimed);
    return &taken;
}

const seen_report *gpu_test_claim(const char *id, const char *patterns, const char *file, int line) {
    const seen_report *seen = take_oldest();
    ck_assert_msg(seen, "%s:%d: wanted %s, got no report", file, line, id);
    ck_assert_msg(strcmp(seen->id, id) == 0 && strcmp(seen->file, file) == 0 && seen->line == line,
                  "%s:%d: wanted %s about this line, got:\n%s", file, line, id, seen->text);
    char unmet[256];
    ck_assert_msg(!find_unmet_pattern(seen->text, patterns, unmet, sizeof unmet),
                  "%s:%d: the pattern /%s/ is not met by:\n%s", file, line, unmet, seen->text);
    return seen;
}

void gpu_test_expect_silence(const char *file, int line) {
    ck_assert_msg(unclaimed_count == 0, "%s:%d: %zu unexpected reports, first:\n%s", file, line,
                  unclaimed_count, unclaimed[0].text);
}

int gpu_test_count_notes(const char *id) {
    int count = 0;
    for (size_t i = 0; i < note_count; i++) count += strcmp(note_ids[i], id) == 0;
    return count;
}

/* A test that failed midway skips its teardown, and its reports are often the reason. */
static void print_leftovers(void) {
    fflush(stdout);
    for (const seen_report *seen = take_oldest(); seen; seen = take_oldest())
        fprintf(stderr, "left unclaimed by a failed test:\n%s", seen->text);
}

static void before_test(void) {
    print_leftovers();
    note_count = 0;
    (void)cudaGetLastError();
    gpu_test_record_reports();
}

static void after_test(void) {
    gpu_test_expect_silence(tcase_name(), 0);
    const cudaError_t left = cudaGetLastError();
    ck_assert_msg(left == cudaSuccess, "the test left %s as the last error", cudaGetErrorName(left));
}

TCase *gpu_test_case(Suite *suite, const char *name) {
    TCase *test_case = tcase_create(name);
    tcase_add_checked_fixture(test_case, before_test, after_test);
    suite_add_tcase(suite, test_case);
    return test_case;
}

int gpu_test_run(Suite *suite) {
    require_gpu();
    check_set_max_msg_size(LONGEST_MESSAGE);
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK);
    srunner_run_all(runner, CK_ENV);
    print_leftovers();
    const bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    suite_is_over = true;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
