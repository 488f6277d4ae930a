#include "run_suite.h"

#include <stdio.h>

/* Failures quote whole reports. */
enum { LONGEST_MESSAGE = 1 << 17 };

bool run_suite_in_process(Suite *suite) {
    check_set_max_msg_size(LONGEST_MESSAGE);
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK);
    srunner_run_all(runner, CK_ENV);
    fflush(stdout);
    const bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed;
}
