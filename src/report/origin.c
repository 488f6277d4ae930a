#include "report/origin.h"

cuchk__location cuchk__locate(const cuchk__origin *origin) {
    if (origin->trace) return origin->trace->locate(origin->trace);
    return (cuchk__location){origin->site.file, origin->site.line, NULL};
}

cuchk__phrase cuchk__where(const cuchk__origin *origin) {
    cuchk__location location = cuchk__locate(origin);
    if (location.file) return cuchk__say("%s:%d", cuchk__clip(location.file).text, location.line);
    return location.function ? cuchk__clip(location.function) : cuchk__say("an unknown line");
}

uint64_t cuchk__line_key(const cuchk__origin *origin) {
    cuchk__location location = cuchk__locate(origin);
    if (!location.file) return cuchk__mix((uintptr_t)origin->trace, (uintptr_t)origin->site.call);
    uint64_t key = cuchk__mix(1, (uint64_t)location.line);
    for (const char *at = location.file; *at; at++) key = cuchk__mix(key, (unsigned char)*at);
    return key;
}
