/* Runs scenarios as child processes, one at a time: many fault on purpose, and a burst of faults is
 * hard on the driver. */
#ifndef CUCHK_TESTS_PROCESS_H
#define CUCHK_TESTS_PROCESS_H

#include "expectations.h"

#include <stddef.h>

typedef struct process {
    const expectation *expected;
    char program[1024];

    int exit_code;
    char *out, *err, *json;
} process;

/* Fills in the results. A process that takes too long ends with SIGALRM. */
void run_processes(process *processes, size_t count);

#endif
