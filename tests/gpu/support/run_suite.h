#ifndef CUCHK_TESTS_RUN_SUITE_H
#define CUCHK_TESTS_RUN_SUITE_H

#include <check.h>
#include <stdbool.h>

/* Runs the suite without forking, which CUDA does not survive, and frees it. An empty one fails. */
bool run_suite_in_process(Suite *suite);

#endif
