#include "runtime/tuner.h"

#include <stdlib.h>
#include <string.h>

#include "rules/sizes.h"
#include "runtime/streams.h"

struct cuchk__lap {
    enum { LAP_RUNNING, LAP_QUEUED, LAP_SPOILT } state; /* a running lap is its thread's */
    cudaEvent_t start, stop;
    size_t candidate;
    double size; /* of the launch over its class's, from 1 up */
};

typedef struct tuning {
    struct tuning *next;
    const cuchk__kernel_entry *kernel;
    cuchk_shape size_class;
    cuchk__race race;
    size_t lap_count, collected;
    cuchk__lap laps[CUCHK__RACE_LENGTH];
} tuning;

/* Under CUCHK__LOCK_TUNER. */
static tuning *tunings[256];
static size_t tuning_count;

/* The shape with each count rounded down to a power of two, and no stream. */
static cuchk_shape size_class_of(const cuchk_shape *shape) {
    cuchk_shape size_class = *shape;
    size_class.cuchk_detail_stream = NULL;
    for (int axis = 0; axis < 3; axis++)
        for (size_t *count = &size_class.cuchk_detail_count.axis[axis]; *count & (*count - 1);)
            *count &= *count - 1;
    return size_class;
}

static tuning *find_tuning(const cuchk__kernel_entry *kernel, const cuchk__target *target,
                           const cuchk_shape *shape) {
    enum { MOST_TUNINGS = 1024 };
    cuchk_shape size_class = size_class_of(shape);
    tuning **bucket = &tunings[cuchk__mix((uintptr_t)kernel, size_class.cuchk_detail_count.axis[0]) %
                               CUCHK__COUNT(tunings)],
           *found = *bucket;
    while (found &&
           (found->kernel != kernel || memcmp(&found->size_class, &size_class, sizeof size_class) != 0))
        found = found->next;
    if (found || tuning_count == MOST_TUNINGS || (found = calloc(1, sizeof *found)) == NULL) return found;
    tuning_count++;
    found->next = *bucket;
    found->kernel = kernel;
    found->size_class = size_class;
    found->race.count = cuchk__list_candidates(target, shape, found->race.choices);
    *bucket = found;
    return found;
}

static void collect_laps(tuning *state) {
    enum cudaStreamCaptureMode mode = cuchk__relax();
    for (; state->collected < state->lap_count; state->collected++) {
        cuchk__lap *lap = &state->laps[state->collected];
        float milliseconds = 0;
        if (lap->state == LAP_RUNNING) break;
        if (lap->state == LAP_QUEUED &&
            cuchk__quietly(cudaEventElapsedTime(&milliseconds, lap->start, lap->stop)) == cudaErrorNotReady)
            break;
        cuchk__race_record(&state->race, lap->candidate, 1000 * milliseconds / lap->size);
        if (lap->start) cuchk__quietly(cudaEventDestroy(lap->start));
        if (lap->stop) cuchk__quietly(cudaEventDestroy(lap->stop));
    }
    cuchk__unrelax(mode);
}

cuchk__tuned cuchk__tune(const cuchk__kernel_entry *kernel, const cuchk__target *target,
                         const cuchk_shape *shape, bool may_time) {
    cuchk__tuned tuned = {.is_final = true};
    cuchk__lock(CUCHK__LOCK_TUNER);
    tuning *state = find_tuning(kernel, target, shape);
    bool is_racing = state && state->race.count > 1;
    if (is_racing) {
        if (state->collected < state->lap_count) collect_laps(state);
        size_t candidate = cuchk__race_leader(&state->race);
        if (may_time && state->lap_count < CUCHK__RACE_LENGTH) {
            candidate = cuchk__race_next(&state->race);
            state->race.started[candidate]++;
            tuned.lap = &state->laps[state->lap_count++];
            *tuned.lap =
                (cuchk__lap){.candidate = candidate,
                             .size = (double)cuchk__volume(shape->cuchk_detail_count.axis) /
                                     (double)cuchk__volume(state->size_class.cuchk_detail_count.axis)};
        }
        tuned.choice = state->race.choices[candidate];
        tuned.is_final = state->collected == CUCHK__RACE_LENGTH;
    }
    cuchk__unlock(CUCHK__LOCK_TUNER);
    if (!is_racing) tuned.choice = cuchk__choose(target, shape);
    return tuned;
}

CUCHK__COLD void cuchk__begin_lap(cuchk__lap *lap, cudaStream_t stream) {
    if (cuchk__quietly(cudaEventCreate(&lap->start)) != cudaSuccess) lap->start = NULL;
    if (cuchk__quietly(cudaEventCreate(&lap->stop)) != cudaSuccess) lap->stop = NULL;
    if (lap->start) cuchk__quietly(cudaEventRecord(lap->start, stream));
}

CUCHK__COLD void cuchk__end_lap(cuchk__lap *lap, cudaStream_t stream, bool was_launched) {
    bool is_timed = was_launched && lap->start && lap->stop &&
                    cuchk__quietly(cudaEventRecord(lap->stop, stream)) == cudaSuccess;
    cuchk__lock(CUCHK__LOCK_TUNER);
    lap->state = is_timed ? LAP_QUEUED : LAP_SPOILT;
    cuchk__unlock(CUCHK__LOCK_TUNER);
}
