#include "harness.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/process.h"
#include "cli/support.h"
#include "transcript.h"

/* Check's own messages are too short to hold a whole output, so it goes to stderr. */
void expect_text(const char *text, const char *patterns) {
    char missing[256];
    if (!find_unmet_pattern(text, patterns, missing, sizeof missing)) return;
    fprintf(stderr, "%s\n", text);
    ck_abort_msg("the text above does not meet /%s/", missing);
}

void expect_command(const char *command, int exit_code, const char *patterns) {
    char *output;
    int code = cli_capture((char *[]){"/bin/sh", "-c", (char *)command, NULL}, &output);
    log_transcript(command, output);
    char *shown = cli_format("$ %s\n%s", command, output), missing[256] = "";
    bool is_right = !find_unmet_pattern(output, patterns, missing, sizeof missing) && code == exit_code;
    if (!is_right) fprintf(stderr, "%s\n", shown);
    free(shown);
    free(output);
    ck_assert_msg(is_right, "`%s` exited with %d, wanted %d; unmet: /%s/", command, code, exit_code, missing);
}

void expect_json(const char *command, int exit_code, const char *patterns) {
    char *checked = cli_format("%s >out.json; code=$?; cat out.json; "
                               "\"$CMAKE\" -P \"$TEST_SOURCES/parse_json.cmake\" && exit $code",
                               command);
    expect_command(checked, exit_code, patterns);
    free(checked);
}

int run_in_scratch_folder(TCase *tests) {
    char *folder = cli_make_scratch();
    if (chdir(folder) != 0 || mkdir("my work", S_IRWXU) != 0 || chdir("my work") != 0) return EXIT_FAILURE;
    tcase_set_timeout(tests, 300);
    Suite *suite = suite_create("cuchk command");
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_NORMAL);
    int failures = srunner_ntests_failed(runner);
    srunner_free(runner);
    cli_remove_scratch(folder);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
