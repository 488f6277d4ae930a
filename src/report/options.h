/* The options, and their parser. */
#ifndef CUCHK_REPORT_OPTIONS_H
#define CUCHK_REPORT_OPTIONS_H

#include "report/finding.h"

enum {
    CUCHK__GUARD = 1 << 0,
    CUCHK__CANARIES_ONLY = 1 << 1,
    CUCHK__SYNC = 1 << 2,
    CUCHK__STRICT = 1 << 3,
    CUCHK__ADVICE = 1 << 4,
    CUCHK__ON_ERROR_EXIT = 1 << 5,
    CUCHK__ON_ERROR_ABORT = 1 << 6,
    CUCHK__ON_ERROR_CONTINUE = 1 << 7,
    CUCHK__ENVIRONMENT_READ = 1 << 8
};

enum { CUCHK__OPTIONS_LIMIT = 4095 };

typedef struct cuchk__options {
    unsigned flags;
    bool ignored[CUCHK__ID_END];
    char json_path[CUCHK__OPTIONS_LIMIT + 1];
} cuchk__options;

/* Applies every valid item. True, with a finding that names the others, if there are any. */
bool cuchk__parse_options(cuchk__options *options, const char *text, cuchk__finding *finding);

#endif
