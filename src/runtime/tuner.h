/* Times a program's own launches for cuchk_tuned, with events that are polled and never waited for. */
#ifndef CUCHK_RUNTIME_TUNER_H
#define CUCHK_RUNTIME_TUNER_H

#include "rules/race.h"
#include "runtime/kernels.h"

typedef struct cuchk__lap cuchk__lap;

typedef struct cuchk__tuned {
    cuchk__choice choice;
    bool is_final;
    cuchk__lap *lap; /* if not NULL, the launch is to be timed, and cuchk__end_lap must follow */
} cuchk__tuned;

/* The best choice known; with `may_time`, the next to try. At most 1024 pairs of kernel and size class
 * are tuned, and later ones get the rule's choice. */
cuchk__tuned cuchk__tune(const cuchk__kernel_entry *kernel, const cuchk__target *target,
                         const cuchk_shape *shape, bool may_time);

void cuchk__begin_lap(cuchk__lap *lap, cudaStream_t stream);
void cuchk__end_lap(cuchk__lap *lap, cudaStream_t stream, bool was_launched);

#endif
