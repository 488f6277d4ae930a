/* Gathers one kernel with the functions and variables that it needs, from the units of a program. The result
 * runs as a module of its own, beside the program's. */
#ifndef CUCHK_PTX_LINK_H
#define CUCHK_PTX_LINK_H

#include "ptx/function.h"

typedef struct cuchk__linked {
    const cuchk__symbol *symbol;
    const char *output; /* its name in the new module */
    enum {
        CUCHK__DEFINED_FUNCTION,
        CUCHK__SYSTEM_FUNCTION, /* such as vprintf, which the driver supplies */
        CUCHK__SHARED_VARIABLE,
        CUCHK__COPIED_VARIABLE,  /* a string or table that the compiler made, and that nothing changes */
        CUCHK__BORROWED_VARIABLE /* it stays in the program's module, and `output` is a register with its
                                    address */
    } kind;
    size_t position;           /* in `symbols` */
    cuchk__function *function; /* NULL while its callees are being linked */
    /* It is reached only after one of cuchk's assertions or helpers has failed. The checks leave it out, or
     * its fence, its atomic and its stores of text would count as those of every kernel that has a helper. */
    bool is_for_failure;
} cuchk__linked;

typedef struct cuchk__linked_kernel {
    /* A function comes after all that it uses, so the kernel is the last. */
    CUCHK__LIST(cuchk__linked *) symbols;
    cuchk__map *by_symbol;
    int version; /* the highest of its units */
} cuchk__linked_kernel;

/* Each name's `symbol` becomes its definition. The result has no symbols if no unit has the kernel. Gives up
 * on a kernel that could not run apart. */
cuchk__linked_kernel cuchk__link_kernel(cuchk__arena *arena, const cuchk__units *units, const char *name);

/* NULL for a register, a label, a parameter or a local variable. */
const cuchk__linked *cuchk__linked_as(const cuchk__linked_kernel *kernel, const cuchk__name *name);

#endif
