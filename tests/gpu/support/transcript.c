#include "transcript.h"

#include <fcntl.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

bool text_matches(const char *text, const char *pattern) {
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB | REG_NEWLINE) != 0) {
        fprintf(stderr, "the test has a malformed pattern: %s\n", pattern);
        abort();
    }
    const bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

bool text_matches_whole(const char *text, const char *pattern) {
    char anchored[256];
    snprintf(anchored, sizeof anchored, "^(%s)$", pattern);
    return text_matches(text, anchored);
}

const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool text_cites(const char *text, const char *file, int line) {
    char place[256];
    snprintf(place, sizeof place, "%s:%d([^0-9]|$)", base_name(file), line);
    return text_matches(text, place);
}

static bool text_has(const char *text, const char *pattern) {
    if (pattern[strspn(pattern, "0123456789")] != '\0') return text_matches(text, pattern);

    /* Not after a colon, where it would be a line number. */
    char whole_number[320];
    snprintf(whole_number, sizeof whole_number, "(^|[^0-9:])%s([^0-9]|$)", pattern);
    return text_matches(text, whole_number);
}

bool find_unmet_pattern(const char *text, const char *patterns, char *missing, size_t room) {
    for (const char *next = patterns; next && *next;) {
        const char *separator = strstr(next, "; ");
        snprintf(missing, room, "%.*s", (int)(separator ? (size_t)(separator - next) : strlen(next)), next);
        const bool forbidden = missing[0] == '!';
        if (text_has(text, missing + forbidden) == forbidden) return true;
        next = separator ? separator + 2 : NULL;
    }
    return false;
}

void log_transcript(const char *title, const char *text) {
    const char *path = getenv("CUCHK_TEST_LOG");
    if (!path || !*path || !*text) return;

    /* One write, since several test programs may share the file. */
    const struct iovec parts[] = {
        {"--- ", 4}, {(void *)title, strlen(title)}, {"\n", 1}, {(void *)text, strlen(text)}};
    const int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
    if (file < 0 || writev(file, parts, sizeof parts / sizeof *parts) < 0) perror(path);
    if (file >= 0) close(file);
}
