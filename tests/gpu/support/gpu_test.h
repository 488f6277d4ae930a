/* Check suites that share one process, and so one CUDA context.
 *
 * Reports go to a handler that records them, so a failing macro returns. A test fails if it ends with an
 * error or warning that it did not claim with EXPECT_REPORT.
 */
#ifndef CUCHK_TESTS_GPU_TEST_H
#define CUCHK_TESTS_GPU_TEST_H

#include <check.h>
#include <cuchk/report.h>
#include <stdbool.h>

/* Check's deprecated macro breaks the C++ streams, which have a member of this name. */
#undef fail

#ifdef __cplusplus
extern "C" {
#endif

/* Adds a test case to `suite`. Add its tests with tcase_add_test(). */
TCase *gpu_test_case(Suite *suite, const char *name);

/* Runs the suite, or skips it as require_gpu() does, and returns the exit code. */
int gpu_test_run(Suite *suite);

/* The suite that GPU_TEST adds to, and that main() runs unless the program has its own. */
Suite *gpu_test_suite(void);

/* Whether CUCHK_OPTIONS has `guard`. */
bool gpu_test_is_guarded(void);

/* Turns an option such as "strict" on until the test ends. */
void gpu_test_enable(const char *flag);

/* A blocking stream that lives until the test ends. A capture that is still open then is dropped. */
cudaStream_t gpu_test_stream(void);

/* Installs the recording handler again, after a test has set its own. */
void gpu_test_record_reports(void);

typedef struct seen_report {
    char id[32];
    char text[8192];
    cuchk_severity severity;
    cudaError_t status;
    int library_status;
    int exit_code;
    char file[256];
    int line;
} seen_report;

enum { ANY_LINE = 0 };

/* Claims the oldest unclaimed report, which must be about `file` and `line`. `id` is a regular expression,
 * and `patterns` is as for find_unmet_pattern(). The result is valid until the next claim. */
const seen_report *gpu_test_claim(const char *id, const char *patterns, const char *file, int line);

/* The report claimed last must give this place, or this number. */
void gpu_test_expect_cited(const char *file, int line);
void gpu_test_expect_number(unsigned long long number);

/* With `wanted` false the status must be a failure, and the next report claimed must carry it. */
void gpu_test_expect_success(bool wanted, cudaError_t status, const char *file, int line);

/* Fails the test if an error or warning is unclaimed. */
void gpu_test_expect_silence(const char *file, int line);

/* The notes with this id that the test has caused. */
int gpu_test_count_notes(const char *id);

#ifdef __cplusplus
}
#endif

/* Defines `count` tests, numbered by `round`, if `applies`. CK_RUN_CASE=name runs them alone. */
#define GPU_TESTS_IF(applies, name, count)                                                                   \
    static void name##_body(int round);                                                                      \
    START_TEST(name) {                                                                                       \
        name##_body(_i);                                                                                     \
    }                                                                                                        \
    END_TEST                                                                                                 \
    __attribute__((constructor)) static void name##_add(void) {                                              \
        if (applies) tcase_add_loop_test(gpu_test_case(gpu_test_suite(), #name), name, 0, (int)(count));     \
    }                                                                                                        \
    static void name##_body(__attribute__((unused)) int round)
#define GPU_TEST(name) GPU_TESTS_IF(true, name, 1)
#define GPU_TEST_FOR_EACH(name, array) GPU_TESTS_IF(true, name, sizeof(array) / sizeof *(array))
#define UNGUARDED_GPU_TEST(name) GPU_TESTS_IF(!gpu_test_is_guarded(), name, 1)

#define SUCCEEDS(...) gpu_test_expect_success(true, (__VA_ARGS__), __FILE__, __LINE__)
#define FAILS(...) gpu_test_expect_success(false, (__VA_ARGS__), __FILE__, __LINE__)
/* Runs a one-line statement and yields its line. */
#define LINE_OF(...) ((void)(__VA_ARGS__), __LINE__)

#define EXPECT_REPORT_ABOVE(id, patterns) EXPECT_REPORT(id, patterns, __LINE__ - 1)
#define EXPECT_CITED(line) gpu_test_expect_cited(__FILE__, line)
#define EXPECT_NUMBER(number) gpu_test_expect_number((unsigned long long)(number))
#define EXPECT_REPORT(id, patterns, line) gpu_test_claim(id, patterns, __FILE__, line)
#define EXPECT_SILENCE() gpu_test_expect_silence(__FILE__, __LINE__)

#endif
