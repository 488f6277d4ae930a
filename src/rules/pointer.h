/* What is known about an address, and what that means for a kernel's argument and for a free. */
#ifndef CUCHK_RULES_POINTER_H
#define CUCHK_RULES_POINTER_H

#include "report/finding.h"

typedef enum cuchk__place {
    CUCHK__UNASKED, /* taken to be host memory */
    CUCHK__NOWHERE, /* neither CUDA nor the CPU can reach it */
    CUCHK__ON_HOST, /* plain host memory */
    CUCHK__ON_DEVICE,
    CUCHK__MANAGED,
    CUCHK__PINNED
} cuchk__place;

/* A buffer as the program sees it. */
typedef struct cuchk__buffer {
    uintptr_t start;
    size_t size;         /* 0 if there is none */
    size_t element_size; /* 0 if unknown */
    cuchk__place place;
    int device;
    bool is_freed;
    unsigned errors_before;         /* those reported before guard allocated it */
    uint64_t first_launch;          /* launches below this serial meant an earlier buffer */
    uint64_t launches_end;          /* once freed: launches below this serial came before the free */
    cuchk__origin allocated, freed; /* unknown where cuchk did not see the call */
} cuchk__buffer;

typedef struct cuchk__pointer {
    uintptr_t address;
    cuchk__place place;
    cuchk__buffer buffer; /* the one that holds the address, or last did */
} cuchk__pointer;

static inline bool cuchk__cuda_knows(const cuchk__pointer *pointer) {
    return pointer->place >= CUCHK__ON_DEVICE;
}

/* Freed for certain: host memory at the same address may be someone else's by now. */
static inline bool cuchk__points_to_freed(const cuchk__pointer *pointer) {
    return pointer->buffer.is_freed && pointer->place != CUCHK__ON_HOST;
}

/* A NULL pointer, or a small offset from one. */
static inline bool cuchk__is_near_null(uintptr_t address) {
    return address < 65536;
}

const char *cuchk__place_name(cuchk__place place);

/* Notes the buffer's size and where it was allocated and freed. */
void cuchk__note_history(cuchk__finding *finding, const cuchk__buffer *buffer);

/* host-pointer or freed-pointer. `position` counts from 1; end pointers were ruled out by the caller. */
bool cuchk__check_argument(const cuchk__pointer *pointer, const char *kernel, unsigned position,
                           const cuchk_device_info *device, cuchk__finding *finding);

/* Which function the program frees with. CUCHK_FREE takes every kind. */
typedef enum cuchk__releaser {
    CUCHK__FREE_ANY,
    CUCHK__FREE_DEVICE,
    CUCHK__FREE_HOST,
    CUCHK__FREE_ASYNC
} cuchk__releaser;

/* double-free or invalid-free. Until CUDA has `refused`, only what is certain is found. */
bool cuchk__check_free(const cuchk__pointer *pointer, cuchk__releaser releaser, bool refused,
                       cuchk__finding *finding);

#endif
