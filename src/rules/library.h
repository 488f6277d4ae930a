/* The statuses of NVIDIA's other libraries, by number, so that cuchk links none of them. */
#ifndef CUCHK_RULES_LIBRARY_H
#define CUCHK_RULES_LIBRARY_H

#include "report/finding.h"

/* Whether the status only says that work is still under way. */
bool cuchk__library_is_pending(cuchk_library library, int status);

/* library-error. `name` is the status's name where the caller could ask for it, or NULL. */
void cuchk__explain_library(cuchk_library library, int status, const char *name, cuchk__finding *finding);

#endif
