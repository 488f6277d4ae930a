#include "auto/trace.h"

#include <stdlib.h>
#include <string.h>
#include <unwind.h>

#include "auto/symbols.h"

enum { MOST_FRAMES = 40, MOST_TRACES = 1 << 16 };

/* A return address, and how far above the wrapper's frame the stack holds it; 0 if that is unknown. */
typedef struct frame {
    uintptr_t address, slot;
} frame;

typedef struct stack_trace {
    cuchk__trace base;
    struct stack_trace *next;
    bool is_located;
    cuchk__location location;
    size_t count;
    frame frames[];
} stack_trace;

/* Under CUCHK__LOCK_WRAPPERS. */
static stack_trace *interned[4096];
static size_t interned_count;

static cuchk__location locate_trace(cuchk__trace *base) {
    stack_trace *trace = (stack_trace *)base;
    cuchk__lock(CUCHK__LOCK_WRAPPERS);
    for (size_t i = 0; i < trace->count && !trace->is_located; i++)
        trace->is_located = cuchk__locate_in_user_code(trace->frames[i].address, &trace->location);
    trace->is_located = true;
    cuchk__location location = trace->location;
    cuchk__unlock(CUCHK__LOCK_WRAPPERS);
    return location;
}

static stack_trace unknown_trace = {.base = {locate_trace}};

CUCHK__APART static stack_trace *intern(const frame *frames, size_t count) {
    cuchk__lock(CUCHK__LOCK_WRAPPERS);
    /* Recursion can make any number of stacks, but only so many innermost frames. */
    if (interned_count > MOST_TRACES / 2 && count > 3) count = 3;
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) hash = cuchk__mix(hash, frames[i].address);
    stack_trace **bucket = &interned[hash % CUCHK__COUNT(interned)], *trace = *bucket;
    while (trace && (trace->count != count || memcmp(trace->frames, frames, count * sizeof *frames) != 0))
        trace = trace->next;
    if (!trace && interned_count < MOST_TRACES &&
        (trace = malloc(sizeof *trace + count * sizeof *frames)) != NULL) {
        *trace = (stack_trace){.base = {locate_trace}, .next = *bucket, .count = count};
        memcpy(trace->frames, frames, count * sizeof *frames);
        *bucket = trace;
        interned_count++;
    }
    cuchk__unlock(CUCHK__LOCK_WRAPPERS);
    return trace ? trace : &unknown_trace;
}

cuchk__trace *cuchk__trace_caller(cuchk__caller caller) {
    static CUCHK__THREAD_LOCAL struct known_caller {
        uintptr_t return_address;
        stack_trace *trace;
    } recent[128];
    struct known_caller *slot = &recent[cuchk__mix(0, caller.return_address) % CUCHK__COUNT(recent)];
    if (slot->return_address != caller.return_address)
        *slot = (struct known_caller){caller.return_address, intern(&(frame){caller.return_address, 0}, 1)};
    return &slot->trace->base;
}

__attribute__((no_sanitize("address", "thread"))) static uintptr_t stack_word(uintptr_t address) {
    return *(const volatile uintptr_t *)address;
}

typedef struct unwinding {
    cuchk__caller caller;
    uintptr_t floor;
    size_t count;
    frame frames[MOST_FRAMES];
} unwinding;

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument) {
    unwinding *walk = argument;
    uintptr_t address = _Unwind_GetIP(context), top = _Unwind_GetCFA(context), slot = top - sizeof address;
    if (!address || (walk->count == 0 && address != walk->caller.return_address)) return _URC_NO_REASON;
    /* The callee saved the return address in its own frame: on x86-64, at the very top. */
    bool is_on_this_stack = top > walk->floor && top - walk->floor < (1u << 20);
    while (is_on_this_stack && slot > walk->floor && stack_word(slot) != address) slot -= sizeof address;
    walk->frames[walk->count++] =
        (frame){address, is_on_this_stack && slot > walk->floor ? slot - walk->caller.frame : 0};
    walk->floor = top - sizeof address;
    return walk->count < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static bool is_on_stack(const stack_trace *trace, cuchk__caller caller) {
    for (size_t i = 0; i < trace->count; i++)
        if (!trace->frames[i].slot ||
            stack_word(caller.frame + trace->frames[i].slot) != trace->frames[i].address)
            return false;
    return trace->count > 0;
}

/* Unwinding takes microseconds. But if this thread was at this very depth before, the same return addresses
 * in the same stack slots show that it is the same stack, at a load for each frame. */
CUCHK__APART cuchk__trace *cuchk__trace_stack(cuchk__caller caller) {
    enum { WAYS = 4 };
    static CUCHK__THREAD_LOCAL struct seen {
        uintptr_t frame;
        stack_trace *trace;
    } recent[64][WAYS];
    struct seen *set = recent[cuchk__mix(caller.frame, caller.return_address) % CUCHK__COUNT(recent)];
    for (int way = 0; way < WAYS; way++)
        if (set[way].frame == caller.frame && is_on_stack(set[way].trace, caller))
            return &set[way].trace->base;

    unwinding walk = {.caller = caller, .floor = caller.frame};
    _Unwind_Backtrace(add_frame, &walk);
    if (walk.count == 0) return cuchk__trace_caller(caller);
    memmove(set + 1, set, (WAYS - 1) * sizeof *set);
    set[0] = (struct seen){caller.frame, intern(walk.frames, walk.count)};
    return &set[0].trace->base;
}
