#include "cli/link_line.h"

#include <stdlib.h>
#include <string.h>

#include "cli/support.h"
#include "cli/words.h"

/* Deeper @files, as in a loop, are left for the linker to refuse. */
enum { DEEPEST_RESPONSE_FILE = 4 };

/* Whether the argument is -lNAME, or a file of that library by path or by -l:FILE. */
static bool names_library(const char *argument, const char *name) {
    if (cli_starts_with(argument, "-l:"))
        argument += 3;
    else if (argument[0] == '-')
        return argument[1] == 'l' && strcmp(argument + 2, name) == 0;
    const char *file = cli_file_name(argument);
    if (!cli_starts_with(file, "lib") || !cli_starts_with(file + 3, name)) return false;
    const char *ending = file + 3 + strlen(name);
    return strcmp(ending, ".a") == 0 || cli_starts_with(ending, ".so");
}

static bool is_system_library(const char *argument) {
    return strcmp(argument, "-lc") == 0 || cli_starts_with(argument, "-lgcc");
}

typedef struct link_reader {
    cli_link_line line;
    int argc;
    char awaited; /* 'o' or 'l' after that option alone, whose value is the next argument */
} link_reader;

static void read_library(link_reader *reader, const char *argument) {
    cli_link_line *line = &reader->line;
    if (names_library(argument, "cuchk-auto")) line->has_cuchk_auto = true;
    if (!names_library(argument, "cudart") && !names_library(argument, "cudart_static")) return;
    /* With both runtimes on the line, the first is the one that the program gets. */
    if (!line->runtime) line->runtime = cli_format("%s", argument);
    line->system_libraries_at = reader->argc;
}

static void read_argument(link_reader *reader, const char *argument, int depth) {
    cli_link_line *line = &reader->line;
    if (argument[0] == '@' && depth < DEEPEST_RESPONSE_FILE) {
        cli_words words = cli_read_response_file(argument + 1);
        for (size_t i = 0; i < words.count; i++) read_argument(reader, words.items[i], depth + 1);
        cli_free_words(&words);
        return;
    }
    char awaited = reader->awaited;
    reader->awaited = 0;
    if (awaited == 'o') {
        free(line->output);
        line->output = cli_format("%s", argument);
    } else if (awaited == 'l') {
        char *joined = cli_format("-l%s", argument);
        read_library(reader, joined);
        free(joined);
    } else if (strcmp(argument, "-o") == 0 || strcmp(argument, "-l") == 0) {
        reader->awaited = argument[1];
    } else if (strcmp(argument, "-shared") == 0 || strcmp(argument, "--shared") == 0) {
        line->is_shared = true;
    } else if (strcmp(argument, "-r") == 0 || strcmp(argument, "--relocatable") == 0) {
        line->is_partial = true;
    } else {
        read_library(reader, argument);
    }
}

cli_link_line cli_read_link_line(int argc, char **argv) {
    link_reader reader = {.line = {.output = cli_format("a.out"), .system_libraries_at = argc}, .argc = argc};
    for (int i = 1; i < argc; i++) {
        if (reader.line.system_libraries_at == argc && is_system_library(argv[i]))
            reader.line.system_libraries_at = i;
        read_argument(&reader, argv[i], 0);
    }
    return reader.line;
}

void cli_free_link_line(cli_link_line *line) {
    free(line->output);
    free(line->runtime);
}
