/* Where in the user's program a call was made. */
#ifndef CUCHK_REPORT_ORIGIN_H
#define CUCHK_REPORT_ORIGIN_H

#include <cuchk.h>

#include "report/text.h"

typedef struct cuchk__location {
    const char *file; /* NULL if unknown */
    int line;
    const char *function; /* stands in for an unknown line; may be NULL */
} cuchk__location;

/* A call stack that cuchk-auto turns into a line only when asked. */
typedef struct cuchk__trace {
    cuchk__location (*locate)(struct cuchk__trace *trace);
} cuchk__trace;

typedef struct cuchk__origin {
    cuchk_site site;
    cuchk__trace *trace; /* set exactly for calls that cuchk-auto wrapped */
} cuchk__origin;

static inline bool cuchk__is_wrapped(const cuchk__origin *origin) {
    return origin->trace != NULL;
}

static inline bool cuchk__is_known(const cuchk__origin *origin) {
    return origin->trace || origin->site.file;
}

cuchk__location cuchk__locate(const cuchk__origin *origin);

/* "solver.cu:48", or the function where the line is unknown. */
cuchk__phrase cuchk__where(const cuchk__origin *origin);

/* The same for two calls on one line, and almost surely for no others. */
uint64_t cuchk__line_key(const cuchk__origin *origin);

static inline uint64_t cuchk__mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15u;
    return hash ^ (hash >> 32);
}

#endif
