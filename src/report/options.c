#include "report/options.h"

#include <ctype.h>
#include <string.h>

#include "report/spelling.h"

enum { OPTION_GUARD, OPTION_SYNC, OPTION_STRICT, OPTION_ADVICE, OPTION_ON_ERROR, OPTION_IGNORE, OPTION_JSON };
static const char *const option_names[] = {"guard", "sync", "strict", "advice", "on_error", "ignore", "json"};

/* The options that take one of a few words: each clears `mask`, then sets its word's flags. */
static const struct choice {
    unsigned mask;
    const char *words[3];
    unsigned flags[3];
} option_choices[] = {
    [OPTION_GUARD] = {CUCHK__GUARD | CUCHK__CANARIES_ONLY,
                      {"on", "off", "canary"},
                      {CUCHK__GUARD, 0, CUCHK__GUARD | CUCHK__CANARIES_ONLY}},
    [OPTION_SYNC] = {CUCHK__SYNC, {"on", "off"}, {CUCHK__SYNC}},
    [OPTION_STRICT] = {CUCHK__STRICT, {"on", "off"}, {CUCHK__STRICT}},
    [OPTION_ADVICE] = {CUCHK__ADVICE, {"on", "off"}, {CUCHK__ADVICE}},
    [OPTION_ON_ERROR] = {CUCHK__ON_ERROR_EXIT | CUCHK__ON_ERROR_ABORT | CUCHK__ON_ERROR_CONTINUE,
                         {"exit", "abort", "continue"},
                         {CUCHK__ON_ERROR_EXIT, CUCHK__ON_ERROR_ABORT, CUCHK__ON_ERROR_CONTINUE}},
};

static char *trim_spaces(char *text) {
    while (isspace((unsigned char)*text)) text++;
    for (size_t end = strlen(text); end > 0 && isspace((unsigned char)text[end - 1]); end--)
        text[end - 1] = 0;
    return text;
}

static char *lower_case(char *text) {
    for (char *at = text; *at; at++) *at = (char)tolower((unsigned char)*at);
    return text;
}

/* These return the problem, or an empty phrase. */
static cuchk__phrase apply_choice(cuchk__options *options, size_t option, const char *word) {
    const struct choice *choice = &option_choices[option];
    size_t count = choice->words[2] ? 3 : 2, nearest = cuchk__nearest_word(word, choice->words, count);
    if (strcmp(word, choice->words[nearest]) != 0)
        return cuchk__say("`%s` takes %s%s%s or %s, not `%.100s`", option_names[option], choice->words[0],
                          count == 3 ? ", " : "", count == 3 ? choice->words[1] : "",
                          choice->words[count - 1], cuchk__clip(word).text);
    options->flags = (options->flags & ~choice->mask) | choice->flags[nearest];
    return (cuchk__phrase){""};
}

static cuchk__phrase apply_ignore(cuchk__options *options, const char *word) {
    cuchk__id id = cuchk__id_nearest(word);
    if (strcmp(word, cuchk__id_text(id)) != 0)
        return cuchk__say("`%.100s` is not an id; did you mean `ignore=%s`?", cuchk__clip(word).text,
                          cuchk__id_text(id));
    options->ignored[id] = true;
    return (cuchk__phrase){""};
}

static cuchk__phrase apply_item(cuchk__options *options, char *item) {
    char *equals = strchr(item, '='), *value = NULL;
    if (equals) {
        *equals = 0;
        value = trim_spaces(equals + 1);
    }
    const char *name = lower_case(trim_spaces(item));
    if (!*name && !value) return (cuchk__phrase){""};
    size_t option = cuchk__nearest_word(name, option_names, CUCHK__COUNT(option_names));
    if (strcmp(name, option_names[option]) != 0)
        return cuchk__say("`%.100s` is not an option; did you mean `%s`?", cuchk__clip(name).text,
                          option_names[option]);
    if (option < OPTION_ON_ERROR) return apply_choice(options, option, value ? lower_case(value) : "on");
    if (!value || !*value)
        return cuchk__say("`%s` needs a value, as in `%s=%s`", name, name,
                          option == OPTION_JSON     ? "reports.jsonl"
                          : option == OPTION_IGNORE ? "leak"
                                                    : "continue");
    if (option == OPTION_ON_ERROR) return apply_choice(options, option, lower_case(value));
    if (option == OPTION_IGNORE) return apply_ignore(options, lower_case(value));
    memcpy(options->json_path, value, strlen(value) + 1);
    return (cuchk__phrase){""};
}

bool cuchk__parse_options(cuchk__options *options, const char *text, cuchk__finding *finding) {
    char copy[CUCHK__OPTIONS_LIMIT + 1];
    size_t length = strlen(text);
    if (length > CUCHK__OPTIONS_LIMIT)
        return cuchk__find(finding, CUCHK__BAD_OPTION, cudaErrorInvalidValue,
                           "the options are %zu bytes long and the limit is %d, so none was applied", length,
                           CUCHK__OPTIONS_LIMIT);
    memcpy(copy, text, length + 1);
    bool found = false;
    for (char *item = copy, *next; item; item = next) {
        next = strchr(item, ',');
        if (next) *next++ = 0;
        cuchk__phrase problem = apply_item(options, item);
        if (!problem.text[0]) continue;
        found = found ? cuchk__note(finding, "%s", problem.text)
                      : cuchk__find(finding, CUCHK__BAD_OPTION, cudaErrorInvalidValue, "%s", problem.text);
    }
    return found && cuchk__help(finding, "separate options with commas: guard, sync, strict, advice, "
                                         "on_error=exit|abort|continue, ignore=ID, json=FILE");
}
