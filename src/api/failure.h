/* Reports a status from CUDA for which the caller has no diagnosis of its own. */
#ifndef CUCHK_API_FAILURE_H
#define CUCHK_API_FAILURE_H

#include "rules/status.h"

/* Whether the call's own arguments can be the cause, rather than the machine, a fault or a capture. */
bool cuchk__is_about_arguments(cudaError_t status);

/* For any status but a fault. */
void cuchk__explain_status(const cuchk__origin *origin, cudaError_t status, cuchk__finding *finding);

/* Notes what did not happen, such as "nothing was copied", and reports. */
cudaError_t cuchk__refuse(cuchk__finding *finding, const cuchk__origin *origin, const char *consequence);

/* Returns `status`, after a report unless it is harmless. `consequence` may be NULL. */
cudaError_t cuchk__fail(const cuchk__origin *origin, cudaError_t status, const char *consequence);

/* null-pointer, for an argument such as the "timer". */
cudaError_t cuchk__report_null(const cuchk__origin *origin, const char *what);

/* For a failure that cuchk-auto has already reported: says nothing, but stops as the macros do. */
cudaError_t cuchk__echo(const cuchk__origin *origin, cudaError_t status);

/* earlier-error. Returns cudaSuccess if the call can go on. */
cudaError_t cuchk__report_earlier(const cuchk__origin *origin, cudaError_t status, bool was_said);

/* True, after a notice, if the status comes from a plain cudaFree of memory that guard fenced. */
bool cuchk__excuse_plain_free(const cuchk__origin *origin, cudaError_t status, const char *evidence);

void cuchk__note_driver_log(int status, cuchk__finding *finding);

/* Under cuchk-auto a program goes on after a failed allocation, and what follows from its NULL is an echo. */
extern cuchk__shared cuchk__an_allocation_failed;

#endif
