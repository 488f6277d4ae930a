/* Check suites that share one process, and so one CUDA context.
 *
 * Reports go to a handler that records them, so a failing macro returns. A test fails if it ends with an
 * error or warning that it did not claim with EXPECT_REPORT.
 */
#ifndef CUCHK_TESTS_GPU_TEST_H
#define CUCHK_TESTS_GPU_TEST_H

#include <check.h>
#include <cuchk/report.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Adds a test case to `suite`. Add its tests with tcase_add_test(). */
TCase *gpu_test_case(Suite *suite, const char *name);

/* Runs the suite, or skips it as require_gpu() does, and returns the exit code. */
int gpu_test_run(Suite *suite);

/* Installs the recording handler again, after a test has set its own. */
void gpu_test_record_reports(void);

typedef struct seen_report {
    char id[32];
    char text[8192];
    cuchk_severity severity;
    cudaError_t status;
    int library_status;
    int exit_code;
    const char *file;
    int line;
} seen_report;

/* Claims the oldest unclaimed report, which must be about `file` and `line`. `patterns` is as for
 * find_unmet_pattern(). The result is valid until the next claim. */
const seen_report *gpu_test_claim(const char *id, const char *patterns, const char *file, int line);

/* Fails the test if an error or warning is unclaimed. */
void gpu_test_expect_silence(const char *file, int line);

/* The notes with this id that the test has caused. */
int gpu_test_count_notes(const char *id);

#ifdef __cplusplus
}
#endif

#define EXPECT_REPORT(id, patterns, line) gpu_test_claim(id, patterns, __FILE__, line)
#define EXPECT_SILENCE() gpu_test_expect_silence(__FILE__, __LINE__)

#endif
