/* Proves a set-up by building a tiny kernel with the machine's nvcc, and running it on each GPU. */
#ifndef CUCHK_CLI_TRIAL_H
#define CUCHK_CLI_TRIAL_H

#include "cli/findings.h"
#include "cli/machine.h"

typedef enum cli_trial {
    CLI_TRIAL_SKIPPED,
    CLI_TRIAL_BUILD_FAILED,
    CLI_TRIAL_BUILT, /* but not run, since the findings already hold an error */
    CLI_TRIAL_RUN_FAILED,
    CLI_TRIAL_RAN
} cli_trial;

cli_trial cli_try_kernel(const cli_machine *machine, cli_findings *findings);

#endif
