/* The text of reports: matching it, and keeping it for people to read. */
#ifndef CUCHK_TESTS_TRANSCRIPT_H
#define CUCHK_TESTS_TRANSCRIPT_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whether `text` matches an extended regular expression, in any letter case. */
bool text_matches(const char *text, const char *pattern);
bool text_matches_whole(const char *text, const char *pattern);

/* Whether `text` gives file:line, with or without the file's folder. */
bool text_cites(const char *text, const char *file, int line);

const char *base_name(const char *path);

/* Finds the first of `patterns`, separated by "; ", that `text` lacks, and copies it to `missing`. A
 * pattern of digits must match a whole number; one that starts with '!' must not match. */
bool find_unmet_pattern(const char *text, const char *patterns, char *missing, size_t room);

/* Appends to the file that CUCHK_TEST_LOG names, if it names one. */
void log_transcript(const char *title, const char *text);

#ifdef __cplusplus
}
#endif

#endif
