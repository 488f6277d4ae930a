#include "report/settings.h"

#include <stdlib.h>

#include "report/emit.h"

cuchk__settings cuchk__the_settings;
cuchk__shared cuchk__option_flags;

static cudaError_t apply_options(const char *text, const char *source, bool is_environment) {
    cuchk__options *options = &cuchk__the_settings.options;
    cuchk__finding finding;
    cuchk__lock(CUCHK__LOCK_REPORT);
    bool repeated = is_environment && options->flags;
    bool bad = text && !repeated && cuchk__parse_options(options, text, &finding);
    options->flags |= CUCHK__ENVIRONMENT_READ;
    CUCHK__STORE(&cuchk__option_flags, options->flags);
    cuchk__unlock(CUCHK__LOCK_REPORT);
    if (!bad) return cudaSuccess;

    for (const char *at = text; *at; at++) finding.cause = cuchk__mix(finding.cause, (unsigned char)*at);
    cuchk__origin origin = {.site.call = source};
    /* A CUCHK_TRY that happens to come first must not hide a mistake in the environment. */
    if (is_environment)
        cuchk__emit_unconditionally(&finding, &origin);
    else
        cuchk__emit(&finding, &origin);
    return cudaErrorInvalidValue;
}

CUCHK__COLD unsigned cuchk__read_environment(void) {
    apply_options(getenv("CUCHK_OPTIONS"), "CUCHK_OPTIONS", true);
    return CUCHK__LOAD(&cuchk__option_flags);
}

cudaError_t cuchk_set_options(const char *options) {
    cuchk__flags();
    return apply_options(options, "cuchk_set_options", false);
}

void cuchk_set_handler(cuchk_handler handler, void *user) {
    cuchk__lock(CUCHK__LOCK_REPORT);
    cuchk__the_settings.handler = handler;
    cuchk__the_settings.user = user;
    cuchk__unlock(CUCHK__LOCK_REPORT);
}

bool cuchk__is_ignored(cuchk__id id) {
    cuchk__flags();
    cuchk__lock(CUCHK__LOCK_REPORT);
    bool ignored = cuchk__the_settings.options.ignored[id];
    cuchk__unlock(CUCHK__LOCK_REPORT);
    return ignored;
}
