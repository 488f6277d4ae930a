/* Delivers a finding: to CUCHK_TRY, the handler, stderr and the JSON file, and then acts on it. */
#ifndef CUCHK_REPORT_EMIT_H
#define CUCHK_REPORT_EMIT_H

#include "report/finding.h"

/* Returns the status to yield, which is cudaSuccess for a warning. It may exit, and the handler may
 * throw, so the caller holds no lock and nothing that would leak. */
cudaError_t cuchk__emit(const cuchk__finding *finding, const cuchk__origin *origin);

/* The same for a finding about one line that a call on another noticed; that call decides what follows. */
cudaError_t cuchk__emit_about(const cuchk__finding *finding, const cuchk__origin *blamed,
                              const cuchk__origin *noticed);

/* cuchk__emit, also inside a CUCHK_TRY. */
cudaError_t cuchk__emit_unconditionally(const cuchk__finding *finding, const cuchk__origin *origin);

/* From now on an error sets the exit code instead of exiting. False if an error is what began the exit. */
bool cuchk__begin_exit(void);

/* The errors delivered so far. One that came during a buffer's life explains its being unset or unfreed. */
unsigned cuchk__error_count(void);

/* The hook runs last at exit, after static destructors, and may still report. */
void cuchk__report_last_at_exit(void (*hook)(void));

#endif
