/* A finding as text and as JSON. */
#ifndef CUCHK_REPORT_FORMAT_H
#define CUCHK_REPORT_FORMAT_H

#include "report/finding.h"

/* A report with the storage that it points into. */
typedef struct cuchk__document {
    cuchk_report report;
    char message[sizeof(((cuchk__finding *)0)->message)];
    char text[8192];
} cuchk__document;

void cuchk__compose(cuchk__document *document, const cuchk__finding *finding, cuchk_severity severity,
                    const cuchk__origin *origin);

/* One line. The buffer needs CUCHK__JSON_LINE_LIMIT bytes. */
enum { CUCHK__JSON_LINE_LIMIT = 6 * (2 * (size_t)CUCHK__JSON_STRING_LIMIT + sizeof(cuchk__document)) + 512 };
void cuchk__append_report_json(cuchk__text *line, const cuchk_report *report);

#endif
