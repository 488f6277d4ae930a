/* What is still to be said when the program ends. */
#ifndef CUCHK_API_EXIT_H
#define CUCHK_API_EXIT_H

#include "platform/platform.h"

/* Registers the exit handler. False while there is no context: CUDA's own handler must be registered
 * first, so that it runs later. */
bool cuchk__watch_exit(void);

/* Set once the handler has run. CUDA may be gone from then on. */
extern cuchk__shared cuchk__is_closing;

#endif
