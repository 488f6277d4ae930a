/* Looks for overwritten canaries, and names the launches that can have written them. */
#ifndef CUCHK_GUARD_INSPECT_H
#define CUCHK_GUARD_INSPECT_H

#include "report/finding.h"
#include "runtime/journal.h"
#include "runtime/records.h"

/* Enters a launch in the journal, followed on its stream by a marker that shows when it has finished. */
void cuchk__mark_launch(const cuchk__launch *launch, const cuchk__origin *origin);

/* buffer-overflow. `blamed` comes in as the call that looks, and leaves as the line to report. The buffer
 * must be the caller's alone, as it is during its free. */
bool cuchk__inspect_record(const cuchk__record *record, cuchk__origin *blamed, cuchk__finding *finding);

/* These report what they find, and return the status to yield. */
cudaError_t cuchk__inspect_address(uintptr_t address, const cuchk__origin *noticed);
cudaError_t cuchk__inspect_finished_launches(cuchk__context *context, const cuchk__origin *noticed);
void cuchk__inspect_everything(const cuchk__context *context, const cuchk__origin *noticed);

/* The newest launch below the serial `end` that was given an address in the buffer. */
bool cuchk__last_launch_with(const cuchk__buffer *buffer, uint64_t end, cuchk__journal_entry *entry);

#endif
