/* The latest CUCHK__JOURNAL_SIZE launches, for blaming a fault that surfaces later. */
#ifndef CUCHK_RUNTIME_JOURNAL_H
#define CUCHK_RUNTIME_JOURNAL_H

#include "rules/fault.h"
#include "runtime/context.h"

/* A parameter of an extern "C" kernel, whose type is unknown: a pointer if its value looks like one. */
#define CUCHK__PARAM_UNTYPED ((cuchk_param_kind)4)

static inline bool cuchk__looks_like_an_address(uint64_t value) {
    return value >> 32 && !(value >> 48);
}

/* A launch as its caller describes it. */
typedef struct cuchk__launch {
    const cuchk_kernel *kernel; /* NULL for a graph */
    void **args;
    cuchk__geometry geometry;
    cudaStream_t stream; /* never 0 */
    bool is_cooperative;
    cuchk__context *context;
} cuchk__launch;

/* What guard adds to an entry. */
enum { CUCHK__MARKED = 1, CUCHK__CAPTURED = 2, CUCHK__BLOCKING_STREAM = 4, CUCHK__INSPECTED = 8 };

typedef struct cuchk__journal_entry {
    uint64_t serial; /* from 1 */
    cuchk__origin origin;
    const char *name;
    cuchk__context *context;
    uintptr_t stream;
    cuchk__geometry geometry;
    unsigned flags;
    unsigned word_count;
    cuchk__word words[16];
} cuchk__journal_entry;

/* Returns the launch's serial. */
uint64_t cuchk__journal_add(const cuchk__launch *launch, const cuchk__origin *origin, unsigned flags);

/* The serial that the next launch will get, and the oldest still kept. */
uint64_t cuchk__journal_end(void);
uint64_t cuchk__journal_start(void);

/* False if the entry was overwritten. */
bool cuchk__journal_read(uint64_t serial, cuchk__journal_entry *entry);
void cuchk__journal_flag(uint64_t serial, unsigned set, unsigned cleared);

/* The launches below `end` finished cleanly, on one stream or, for NULL, on all. */
void cuchk__journal_waited(cuchk__context *context, cudaStream_t stream, uint64_t end,
                           const cuchk__origin *origin);
cuchk__origin cuchk__journal_last_wait(const cuchk__context *context);

/* By a wait or by guard's marker. The entry's context must be alive. */
bool cuchk__has_finished(const cuchk__journal_entry *entry);

#endif
