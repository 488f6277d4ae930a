#include "report/format.h"

#include <string.h>

static const char *const severity_names[] = {"note", "warning", "error"};

void cuchk__compose(cuchk__document *document, const cuchk__finding *finding, cuchk_severity severity,
                    const cuchk__origin *origin) {
    cuchk__location location = cuchk__locate(origin);
    cuchk__text text = cuchk__text_in(document->text, sizeof document->text);
    cuchk__append(&text, "%s: %s: %s [cuchk:%s]\n",
                  location.file || location.function ? cuchk__where(origin).text : "cuchk",
                  severity_names[severity], finding->message, cuchk__id_text(finding->id));
    if (origin->site.call) cuchk__append(&text, "  in:   %s\n", cuchk__clip(origin->site.call).text);
    cuchk__append(&text, "%s%s", finding->notes, finding->helps);
    if (cuchk__is_wrapped(origin) && !location.file)
        cuchk__append(&text, "  help: compile with -g to see the file and line\n");
    memcpy(document->message, finding->message, strlen(finding->message) + 1);

    cuchk_report *report = &document->report;
    *report = (cuchk_report){.id = cuchk__id_text(finding->id),
                             .message = document->message,
                             .text = document->text,
                             .severity = severity,
                             .library_status = finding->library_status,
                             .site = origin->site};
    report->site.file = location.file;
    report->site.line = location.line;
    if (severity != CUCHK_SEVERITY_ERROR) return;
    report->status = finding->status == cudaSuccess ? cudaErrorInvalidValue : finding->status;
    report->exit_code = finding->blames_machine || cuchk__id_grade(finding->id) == CUCHK__GRADE_MACHINE
                            ? CUCHK__EXIT_MACHINE
                            : CUCHK__EXIT_PROGRAM;
}

static void append_field(cuchk__text *line, const char *name, const char *value) {
    cuchk__append(line, ",\"%s\":", name);
    cuchk__append_json(line, value);
}

void cuchk__append_report_json(cuchk__text *line, const cuchk_report *report) {
    cuchk__append(line, "{\"id\":\"%s\",\"severity\":\"%s\"", report->id, severity_names[report->severity]);
    append_field(line, "file", report->site.file ? report->site.file : "");
    cuchk__append(line, ",\"line\":%d", report->site.line);
    append_field(line, "message", report->message);
    append_field(line, "call", report->site.call);
    cuchk__append(line, ",\"status\":%d,\"library_status\":%d,\"pid\":%ld", (int)report->status,
                  report->library_status, cuchk__process_id());
    append_field(line, "text", report->text);
    cuchk__append(line, "}\n");
}
