/* The checks around a launch. */
#ifndef CUCHK_API_LAUNCH_CHECKS_H
#define CUCHK_API_LAUNCH_CHECKS_H

#include "runtime/journal.h"

/* Checks the pointer arguments. Returns cudaSuccess unless `strict` made a warning an error. */
cudaError_t cuchk__before_launch(const cuchk__origin *origin, const cuchk__launch *launch);

/* Skips the runtime's own look-ups, which cost more than the checks do. Each number must fit 32 bits. */
cudaError_t cuchk__launch_by_driver(const cuchk__launch *launch, CUfunction function);

/* Enters the launch in the journal, or explains `status`. Returns the status to yield. */
cudaError_t cuchk__after_launch(const cuchk__origin *origin, const cuchk__launch *launch, cudaError_t status);

/* "`relax` did not run" */
cuchk__phrase cuchk__did_not_run(const cuchk_kernel *kernel);

#endif
