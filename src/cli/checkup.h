/* The two things that `cuchk doctor` does. Each prints its result and yields the exit code. */
#ifndef CUCHK_CLI_CHECKUP_H
#define CUCHK_CLI_CHECKUP_H

#include <stdbool.h>

#include "cli/machine.h"

int cli_check_machine(const cli_machine *machine, bool json);

/* Judges against the machine's GPUs, or against the architecture `sm` unless that is 0. */
int cli_check_program(const cli_machine *machine, const char *path, int sm, bool json);

#endif
