#include "gpu_test.h"

#include "require_gpu.h"
#include "run_suite.h"
#include "transcript.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REPORTS_KEPT = 16, NOTES_KEPT = 256 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static seen_report unclaimed[REPORTS_KEPT];
static size_t unclaimed_count;
static char note_ids[NOTES_KEPT][sizeof unclaimed->id];
static size_t note_count;
static bool suite_is_over;

static char test_name[128];
static seen_report claimed;
static cudaError_t yielded;
static const char *enabled_flag;
static cudaStream_t test_stream;

static void keep(const cuchk_report *report) {
    if (report->severity == CUCHK_SEVERITY_NOTE) {
        if (note_count < NOTES_KEPT) snprintf(note_ids[note_count++], sizeof *note_ids, "%s", report->id);
    } else if (unclaimed_count < REPORTS_KEPT) {
        seen_report *seen = &unclaimed[unclaimed_count++];
        *seen = (seen_report){.severity = report->severity,
                              .status = report->status,
                              .library_status = report->library_status,
                              .exit_code = report->exit_code,
                              .line = report->site.line};
        snprintf(seen->id, sizeof seen->id, "%s", report->id);
        snprintf(seen->file, sizeof seen->file, "%s", report->site.file ? base_name(report->site.file) : "");
        snprintf(seen->text, sizeof seen->text, "%s", report->text);
    }
}

static void record(const cuchk_report *report, void *user) {
    (void)user;
    log_transcript(suite_is_over ? "at exit" : test_name, report->text);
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
    if (unclaimed_count == 0) return NULL;
    claimed = unclaimed[0];
    memmove(unclaimed, unclaimed + 1, --unclaimed_count * sizeof *unclaimed);
    return &claimed;
}

static void expect_patterns(const char *patterns) {
    char unmet[256];
    ck_assert_msg(!find_unmet_pattern(claimed.text, patterns, unmet, sizeof unmet),
                  "the pattern /%s/ is not met by:\n%s", unmet, claimed.text);
}

const seen_report *gpu_test_claim(const char *id, const char *patterns, const char *file, int line) {
    const seen_report *seen = take_oldest();
    ck_assert_msg(seen, "%s:%d: wanted %s, got no report", file, line, id);
    ck_assert_msg(text_matches_whole(seen->id, id), "%s:%d: wanted %s, got:\n%s", file, line, id, seen->text);
    if (line != ANY_LINE) {
        ck_assert_msg(strcmp(seen->file, base_name(file)) == 0 && seen->line == line,
                      "%s:%d: wanted a report about this line, got:\n%s", file, line, seen->text);
        gpu_test_expect_cited(file, line);
    }
    ck_assert_msg(yielded == cudaSuccess || yielded == seen->status, "the call yielded %s, but %s is in:\n%s",
                  cudaGetErrorName(yielded), cudaGetErrorName(seen->status), seen->text);
    yielded = cudaSuccess;
    expect_patterns(patterns);
    return seen;
}

void gpu_test_expect_cited(const char *file, int line) {
    ck_assert_msg(text_cites(claimed.text, file, line), "%s:%d is not cited by:\n%s", file, line,
                  claimed.text);
}

void gpu_test_expect_number(unsigned long long number) {
    char digits[32];
    snprintf(digits, sizeof digits, "%llu", number);
    expect_patterns(digits);
}

void gpu_test_expect_success(bool wanted, cudaError_t status, const char *file, int line) {
    ck_assert_msg((status == cudaSuccess) == wanted, "%s:%d: the call yielded %s\n%s", file, line,
                  cudaGetErrorName(status), unclaimed_count ? unclaimed[0].text : "");
    yielded = status;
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

bool gpu_test_is_guarded(void) {
    const char *options = getenv("CUCHK_OPTIONS");
    return options && strstr(options, "guard");
}

void gpu_test_enable(const char *flag) {
    ck_assert_ptr_null(enabled_flag);
    enabled_flag = flag;
    SUCCEEDS(cuchk_set_options(flag));
}

cudaStream_t gpu_test_stream(void) {
    if (!test_stream) SUCCEEDS(cudaStreamCreate(&test_stream));
    return test_stream;
}

static void disable_flag(void) {
    char option[64];
    snprintf(option, sizeof option, "%s=off", enabled_flag);
    cuchk_set_options(option);
    enabled_flag = NULL;
}

static void destroy_stream(void) {
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    cudaGraph_t graph = NULL;
    cudaStreamIsCapturing(test_stream, &capture);
    if (capture != cudaStreamCaptureStatusNone) cudaStreamEndCapture(test_stream, &graph);
    if (graph) cudaGraphDestroy(graph);
    cudaStreamDestroy(test_stream);
    test_stream = NULL;
}

/* A test that fails midway skips its teardown, so this runs before the next one instead. */
static void clean_up(void) {
    if (enabled_flag) disable_flag();
    if (test_stream) destroy_stream();
    (void)cudaGetLastError();
    note_count = 0;
    yielded = cudaSuccess;
    fflush(stdout);
    for (const seen_report *seen = take_oldest(); seen; seen = take_oldest())
        fprintf(stderr, "left unclaimed by %s:\n%s", test_name, seen->text);
}

static void before_test(void) {
    gpu_test_record_reports();
    clean_up();
    snprintf(test_name, sizeof test_name, "%s", tcase_name());
}

static void after_test(void) {
    gpu_test_expect_silence(test_name, 0);
    const cudaError_t left = cudaGetLastError();
    ck_assert_msg(left == cudaSuccess, "the test left %s as the last error", cudaGetErrorName(left));
}

Suite *gpu_test_suite(void) {
    static Suite *suite;
    if (!suite) suite = suite_create("gpu");
    return suite;
}

TCase *gpu_test_case(Suite *suite, const char *name) {
    TCase *test_case = tcase_create(name);
    tcase_add_checked_fixture(test_case, before_test, after_test);
    suite_add_tcase(suite, test_case);
    return test_case;
}

int gpu_test_run(Suite *suite) {
    require_gpu();
    const bool passed = run_suite_in_process(suite);
    clean_up();
    suite_is_over = true;
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
