/* Writes one JSON value to stdout, on one line. `key` is NULL at the top and inside an array. */
#ifndef CUCHK_CLI_JSON_H
#define CUCHK_CLI_JSON_H

#include <stdbool.h>

/* Opens with '{' or '['; closes with '}' or ']'. */
void cli_json_open(const char *key, char bracket);
void cli_json_close(char bracket);

/* NULL is written as null. */
void cli_json_string(const char *key, const char *text);
void cli_json_integer(const char *key, long long value);
void cli_json_fraction(const char *key, double value);
void cli_json_bool(const char *key, bool value);

#endif
