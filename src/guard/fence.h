/* Device memory that is followed by unmapped addresses. */
#ifndef CUCHK_GUARD_FENCE_H
#define CUCHK_GUARD_FENCE_H

#include "runtime/records.h"

/* cudaMalloc's alignment in practice, which textures need. */
enum { CUCHK__ALIGNMENT = 512 };

/* The size of the mapping for a buffer; 0 if the device cannot map memory. */
size_t cuchk__fenced_size(int device, size_t bytes);

/* Sets the record's range, and its buffer's start as late in the range as alignment allows. */
bool cuchk__map_fenced(cuchk__record *record, size_t mapped_size);

/* The two steps of releasing it. Between them any access faults, and the addresses are not reused. */
void cuchk__unmap_fenced(const cuchk__record *record);
void cuchk__release_addresses(const cuchk__record *record);

#endif
