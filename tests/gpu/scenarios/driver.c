/* Runs the scenarios of one source file, then judges each run as a Check test. */
#include "process.h"
#include "require_gpu.h"
#include "run_suite.h"
#include "transcript.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PROCESSES = 64 };

static const char *source;
static process processes[MOST_PROCESSES];
static size_t process_count;

/* Each is the command that repeats the run. */
static char titles[MOST_PROCESSES][256];

/* Everything that is wrong with a run is gathered, so that one failure tells the whole story. */
static FILE *complaints;

/* Joins what the group in `pattern` matches, throughout `text`, with spaces. */
static void collect(const char *text, const char *pattern, char *joined, size_t room) {
    regex_t compiled;
    regmatch_t match[2];
    ck_assert_int_eq(regcomp(&compiled, pattern, REG_EXTENDED), 0);
    joined[0] = '\0';
    for (; regexec(&compiled, text, 2, match, 0) == 0; text += match[0].rm_eo) {
        const size_t used = strlen(joined);
        snprintf(joined + used, room - used, "%s%.*s", used ? " " : "",
                 (int)(match[1].rm_eo - match[1].rm_so), text + match[1].rm_so);
    }
    regfree(&compiled);
}

static void judge_ids(const process *run) {
    const char *wanted = run->expected->ids;
    char printed[1024], logged[1024];
    collect(run->err, "\\[cuchk:([a-z-]+)\\]", printed, sizeof printed);
    collect(run->json, "\"id\": ?\"([a-z-]+)\"", logged, sizeof logged);
    if (wanted ? !text_matches_whole(printed, wanted) : run->err[0] != '\0')
        fprintf(complaints, "wanted %s, got '%s'\n", wanted ? wanted : "an empty stderr", printed);
    if (strcmp(printed, logged) != 0) fprintf(complaints, "the JSON file has '%s'\n", logged);

    char unmet[256];
    const char *fields = "^\\{.*\\}$; \"severity\": ?\"(error|warning)\"; \"file\":; \"line\":; \"message\":";
    if (wanted && find_unmet_pattern(run->json, fields, unmet, sizeof unmet))
        fprintf(complaints, "the JSON file does not meet /%s/\n", unmet);
}

static void judge_marked_lines(const process *run) {
    const expectation *expected = run->expected;
    char path[1024], opening[128], text[256];
    snprintf(path, sizeof path, "%s/%s.cu", SOURCE_FOLDER, source);
    snprintf(opening, sizeof opening, "SCENARIO(%s)", expected->scenario);
    FILE *file = fopen(path, "r");
    ck_assert_msg(file, "cannot read %s", path);

    bool inside = false;
    for (int line = 1; fgets(text, sizeof text, file); line++) {
        inside = strstr(text, opening) || (inside && text[0] != '}');
        const bool named = expected->cites_line_of && strstr(text, expected->cites_line_of);
        const bool cited = text_cites(run->err, path, line);
        if ((named || (inside && strstr(text, "// cited"))) && !cited)
            fprintf(complaints, "line %d is not cited: %s", line, text);
        if (inside && strstr(text, "// innocent") && cited)
            fprintf(complaints, "line %d is accused: %s", line, text);
    }
    fclose(file);
}

START_TEST(judge) {
    const process *run = &processes[_i];
    const expectation *expected = run->expected;
    static char *found;
    size_t length = 0;
    char unmet[256];
    free(found);
    complaints = open_memstream(&found, &length);
    ck_assert_ptr_nonnull(complaints);

    if (run->exit_code != expected->exit_code)
        fprintf(complaints, "exit code %d, not %d\n", run->exit_code, expected->exit_code);
    judge_ids(run);
    if (expected->ids) judge_marked_lines(run);
    if (find_unmet_pattern(run->err, expected->says, unmet, sizeof unmet))
        fprintf(complaints, "stderr does not meet /%s/\n", unmet);
    if (find_unmet_pattern(run->out, expected->prints, unmet, sizeof unmet))
        fprintf(complaints, "stdout does not meet /%s/\n", unmet);
    /* The build to compare with is the next process. */
    if (expected->prints_as && strcmp(run->out, run[1].out) != 0)
        fprintf(complaints, "stdout differs from that of the %s build:\n%s", expected->prints_as, run[1].out);
    fclose(complaints);

    log_transcript(titles[_i], run->err);
    ck_assert_msg(length == 0, "\n%s-- stdout:\n%s-- stderr:\n%s", found, run->out, run->err);
}
END_TEST

static int add_process(const expectation *expected, const char *build, int build_length) {
    if (process_count == MOST_PROCESSES) {
        fprintf(stderr, "%s.cu has more than %d runs\n", source, MOST_PROCESSES);
        exit(EXIT_FAILURE);
    }
    process *added = &processes[process_count];
    added->expected = expected;
    snprintf(added->program, sizeof added->program, "%s/scenarios_%s_%.*s", PROGRAM_FOLDER, source,
             build_length, build);
    return (int)process_count++;
}

static void add_runs(Suite *suite, const expectation *expected) {
    for (const char *build = expected->builds; *build; build += strspn(build, " ")) {
        const int length = (int)strcspn(build, " ");
        const int index = add_process(expected, build, length);
        if (expected->prints_as) add_process(expected, expected->prints_as, (int)strlen(expected->prints_as));
        snprintf(titles[index], sizeof *titles, "CUCHK_OPTIONS='%s' scenarios_%s_%.*s %s",
                 expected->options ? expected->options : "", source, length, build, expected->scenario);
        TCase *test_case = tcase_create(titles[index]);
        tcase_add_loop_test(test_case, judge, index, index + 1);
        suite_add_tcase(suite, test_case);
        build += length;
    }
}

int main(int argc, char **argv) {
    const expectation *expected = argc == 2 || argc == 3 ? expectations_for(argv[1]) : NULL;
    if (!expected) {
        fprintf(stderr, "usage: %s SOURCE [SCENARIO], where SOURCE.cu is in %s\n", argv[0], SOURCE_FOLDER);
        return 2;
    }
    source = argv[1];
    require_gpu();

    Suite *suite = suite_create(source);
    for (; expected->scenario; expected++) {
        if (argc == 3 && strcmp(argv[2], expected->scenario) != 0) continue;
        if (!expected->machine_fits || expected->machine_fits())
            add_runs(suite, expected);
        else
            fprintf(stderr, "not run, since this machine cannot provoke it: %s\n", expected->scenario);
    }
    if (process_count == 0) {
        fprintf(stderr, "there is no such scenario to run\n");
        return EXIT_FAILURE;
    }
    run_processes(processes, process_count);
    return run_suite_in_process(suite) ? EXIT_SUCCESS : EXIT_FAILURE;
}
