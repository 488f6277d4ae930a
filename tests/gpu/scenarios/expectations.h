#ifndef CUCHK_TESTS_EXPECTATIONS_H
#define CUCHK_TESTS_EXPECTATIONS_H

#include <stdbool.h>

typedef struct expectation {
    const char *scenario;
    const char *builds;         /* separated by spaces; each is the program scenarios_SOURCE_BUILD */
    const char *options;        /* CUCHK_OPTIONS */
    const char *ids;            /* a regular expression for all the reports' ids, separated by spaces */
    int exit_code;              /* 128 + the number for a signal */
    const char *says;           /* for stderr, as for find_unmet_pattern() */
    const char *prints;         /* the same for stdout */
    const char *prints_as;      /* a build whose stdout must be the same */
    const char *cites_line_of;  /* text in the source whose line must be given, beside the marked ones */
    bool hides_gpus;            /* through CUDA_VISIBLE_DEVICES */
    bool (*machine_fits)(void); /* NULL if any machine with a GPU can provoke it */
} expectation;

/* What the scenarios in SOURCE.cu must do, ending with an empty row; NULL for an unknown source. */
const expectation *expectations_for(const char *source);

#endif
