/* Takes PTX through the reader, the linker and the rewriter. */
#ifndef REWRITER_UNIT_REWRITING_H
#define REWRITER_UNIT_REWRITING_H

#include "device/rewrite.h"
#include "harness.h"

#define HEADING ".version 8.0\n.target sm_75\n.address_size 64\n"

/* The kernel `k`, which has its one argument in %rd0 and its thread's index in %r0. */
#define KERNEL_START                                                                                         \
    ".visible .entry k(.param .u64 p)\n{\n"                                                                  \
    ".reg .pred %p<9>; .reg .b32 %r<9>; .reg .f32 %f<9>; .reg .b64 %rd<9>;\n"                                \
    "ld.param.u64 %rd0, [p]; mov.u32 %r0, %tid.x;\n"
#define KERNEL(body) KERNEL_START body "\nret;\n}\n"

#define NO_CHECKS ((cuchk__rewrite_request){.newest_version = 99})
#define MEMORY_CHECKS ((cuchk__rewrite_request){.checks_memory = true, .newest_version = 99})
#define RACE_CHECKS ((cuchk__rewrite_request){.checks_races = true, .newest_version = 99})
#define ALL_CHECKS ((cuchk__rewrite_request){true, true, true, true, true, 64, 99, true, 0})

/* Valid until the next call. */
typedef struct outcome {
    const char *ptx;     /* "" if it was refused, or if no unit has the kernel */
    const char *refusal; /* or "" */
    bool may_wait;
    cuchk__rewritten_kernel kernel;
} outcome;

outcome rewrite_named(const char *kernel, const char *const *texts, cuchk__rewrite_request request);

/* The kernel `k` of one unit, which must not be refused. */
const char *rewritten(const char *text, cuchk__rewrite_request request);

/* Why that kernel is refused, or "". */
const char *refusal_of(const char *text);

#endif
