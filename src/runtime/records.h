/* The allocations that cuchk saw. Programs also free behind its back, so the driver has the last word:
 * see pointers.h. */
#ifndef CUCHK_RUNTIME_RECORDS_H
#define CUCHK_RUNTIME_RECORDS_H

#include "rules/pointer.h"
#include "runtime/context.h"

typedef enum cuchk__protection { CUCHK__UNGUARDED, CUCHK__CANARIES, CUCHK__FENCED } cuchk__protection;

typedef struct cuchk__record {
    cuchk__buffer buffer;
    uintptr_t range; /* the allocation as the driver sees it, which under guard is larger */
    size_t range_size;
    unsigned long long range_id; /* the driver's, under guard; else 0 */
    cuchk__context *context;     /* under guard */
    cuchk__protection protection;
    bool is_stream_ordered;
    bool is_in_graph; /* the driver knows it only while its graph runs */
} cuchk__record;

/* Replaces a stale record at the same address. False if host memory ran out. */
bool cuchk__add_record(const cuchk__record *record);

/* By the start of the buffer or of its range. */
bool cuchk__find_record(uintptr_t start, cuchk__record *record);

/* Removes by the start of the buffer. */
bool cuchk__take_record(uintptr_t start, cuchk__record *record);

/* Calls `visit` on each record, under CUCHK__LOCK_RECORDS, and drops those for which it returns false. */
void cuchk__visit_records(bool (*visit)(const cuchk__record *record, void *argument), void *argument);

/* Only the latest CUCHK__FREED_KEPT are remembered. */
enum { CUCHK__FREED_KEPT = 1024 };
void cuchk__remember_freed(const cuchk__buffer *buffer, const cuchk__origin *origin);
bool cuchk__find_freed(uintptr_t address, cuchk__buffer *buffer);

/* Changes with each free. */
extern cuchk__shared cuchk__free_count;

#endif
