/* What a rule concludes: a report before it has a site and a reader. */
#ifndef CUCHK_REPORT_FINDING_H
#define CUCHK_REPORT_FINDING_H

#include "report/diagnostics.h"
#include "report/origin.h"

/* Needs no initialiser: a rule that returns true has filled it in through cuchk__find. */
typedef struct cuchk__finding {
    cuchk__id id;
    cudaError_t status;
    int library_status;
    uint64_t cause;      /* if not 0, said once for this cause rather than once per line */
    bool unsure;         /* an error's id, but only worth a warning here */
    bool blames_machine; /* whatever its id says */
    bool is_echo;        /* follows from something that was already said */
    char message[1000];
    char notes[4600];
    char helps[1500];
} cuchk__finding;

/* Starts a finding. Always true, so that a rule can return it. */
CUCHK__PRINTF(4)
bool cuchk__find(cuchk__finding *finding, cuchk__id id, cudaError_t status, const char *format, ...);

/* Add a line of fact, or of advice. A line that does not fit is left out. Always true. */
CUCHK__PRINTF(2) bool cuchk__note(cuchk__finding *finding, const char *format, ...);
CUCHK__PRINTF(2) bool cuchk__help(cuchk__finding *finding, const char *format, ...);

#endif
