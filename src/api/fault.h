/* Reports a kernel's fault, from the journal of launches. */
#ifndef CUCHK_API_FAULT_H
#define CUCHK_API_FAULT_H

#include "report/origin.h"

/* An unknown `noticed` stands for the program's exit. Returns the status to yield. */
cudaError_t cuchk__report_fault(const cuchk__origin *noticed, cudaError_t status);

bool cuchk__any_fault_was_said(void);

#endif
