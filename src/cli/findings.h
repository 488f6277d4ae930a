/* What `doctor` and `arch` found wrong. */
#ifndef CUCHK_CLI_FINDINGS_H
#define CUCHK_CLI_FINDINGS_H

#include <stdbool.h>
#include <stdio.h>

typedef struct cli_finding {
    int exit_code;  /* 0 for a warning */
    const char *id; /* for `cuchk explain`, or NULL */
    char *text;     /* a line, and perhaps "  note:" and "  help:" lines after it; no newline at the end */
} cli_finding;

typedef struct cli_findings {
    cli_finding *items;
    size_t count;
} cli_findings;

/* Takes `text` over. */
void cli_add_finding(cli_findings *findings, int exit_code, const char *id, char *text);
void cli_free_findings(cli_findings *findings);

/* The first error's; 0 if there is none. */
int cli_exit_code(const cli_findings *findings);

void cli_print_findings(const cli_findings *findings, FILE *stream);

/* Writes the members "ok" and "findings". */
void cli_json_findings(const cli_findings *findings);

#endif
