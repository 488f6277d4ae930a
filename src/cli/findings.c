#include "cli/findings.h"

#include <stdlib.h>
#include <string.h>

#include "cli/json.h"
#include "cli/support.h"

void cli_add_finding(cli_findings *findings, int exit_code, const char *id, char *text) {
    findings->items = cli_allocated(reallocarray(findings->items, findings->count + 1, sizeof(cli_finding)));
    cli_finding *added = &findings->items[findings->count++];
    added->exit_code = exit_code;
    added->id = id;
    added->text = text;
}

void cli_free_findings(cli_findings *findings) {
    for (size_t i = 0; i < findings->count; i++) free(findings->items[i].text);
    free(findings->items);
}

int cli_exit_code(const cli_findings *findings) {
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i].exit_code) return findings->items[i].exit_code;
    return EX_OK;
}

static const char *severity_of(const cli_finding *finding) {
    return finding->exit_code ? "error" : "warning";
}

void cli_print_findings(const cli_findings *findings, FILE *stream) {
    for (size_t i = 0; i < findings->count; i++) {
        const cli_finding *finding = &findings->items[i];
        int first_line = (int)strcspn(finding->text, "\n");
        fprintf(stream, "cuchk: %s: %.*s", severity_of(finding), first_line, finding->text);
        if (finding->id) fprintf(stream, " [cuchk:%s]", finding->id);
        fprintf(stream, "%s\n", finding->text + first_line);
    }
}

void cli_json_findings(const cli_findings *findings) {
    cli_json_bool("ok", cli_exit_code(findings) == EX_OK);
    cli_json_open("findings", '[');
    for (size_t i = 0; i < findings->count; i++) {
        cli_json_open(NULL, '{');
        cli_json_string("id", findings->items[i].id);
        cli_json_string("severity", severity_of(&findings->items[i]));
        cli_json_string("text", findings->items[i].text);
        cli_json_close('}');
    }
    cli_json_close(']');
}
