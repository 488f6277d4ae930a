/* The process's options and handler. */
#ifndef CUCHK_REPORT_SETTINGS_H
#define CUCHK_REPORT_SETTINGS_H

#include "report/options.h"

typedef struct cuchk__settings {
    cuchk__options options;
    cuchk_handler handler;
    void *user;
} cuchk__settings;

/* Under CUCHK__LOCK_REPORT. */
extern cuchk__settings cuchk__the_settings;

extern cuchk__shared cuchk__option_flags;
unsigned cuchk__read_environment(void);

/* The flags of cuchk__options. The first call reads CUCHK_OPTIONS, and may report. */
static inline unsigned cuchk__flags(void) {
    unsigned flags = CUCHK__LOAD(&cuchk__option_flags);
    return flags ? flags : cuchk__read_environment();
}

bool cuchk__is_ignored(cuchk__id id);

#endif
