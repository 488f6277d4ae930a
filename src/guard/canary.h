/* The patterns in and around a guarded buffer. Call these under CUCHK__LOCK_GUARD, in its context. */
#ifndef CUCHK_GUARD_CANARY_H
#define CUCHK_GUARD_CANARY_H

#include "runtime/records.h"

enum { CUCHK__CANARY_BYTES = 512 };

/* The rows of a pitched buffer, whose padding is not poisoned. A pitch of 0 means none. */
typedef struct cuchk__rows {
    size_t pitch, width;
} cuchk__rows;

/* Writes the canaries, and poisons device memory: in the order of `stream` if given, else at once. */
cudaError_t cuchk__paint(const cuchk__record *record, cuchk__rows rows, cudaStream_t stream);

/* The overwritten bytes on one side of a buffer, as distances from it: 0 touches the buffer. */
typedef struct cuchk__damage {
    bool is_before;
    size_t nearest, farthest;
    bool may_go_on; /* it reaches the end of the canary */
} cuchk__damage;

/* Reads the canaries, and mends them so that damage is found once. */
bool cuchk__find_damage(const cuchk__record *record, cuchk__damage *damage);

#endif
