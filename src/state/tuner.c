#include "state/tuner.h"

#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "driver/streams.h"

typedef struct cuchk__timed_launch {
    bool is_queued;          /* until then, only the launching thread touches the events */
    cudaEvent_t start, stop; /* without a stop, there is no time to read */
    size_t candidate;
    double relative_size;
} timed_launch;

/* For one kernel and size class. */
typedef struct cuchk__tuning {
    const cuchk__loaded_kernel *kernel;
    cuchk_shape size_class;
    cuchk__timings timings;
    size_t started, collected;
    timed_launch launches[CUCHK__TIMED_LAUNCHES];
} tuning;

/* By a hash of the kernel and size class; under CUCHK__LOCK_TUNER. */
static cuchk__map tunings;

/* The shape with each count rounded down to a power of two, and no stream. */
static cuchk_shape size_class_of(const cuchk_shape *shape) {
    cuchk_shape size_class = *shape;
    size_class.cuchk_detail_stream = NULL;
    for (int axis = 0; axis < 3; axis++)
        for (size_t *count = &size_class.cuchk_detail_count.axis[axis]; *count & (*count - 1);)
            *count &= *count - 1;
    return size_class;
}

static tuning *find_tuning(const cuchk__loaded_kernel *kernel, const cuchk__target *target,
                           const cuchk_shape *shape) {
    enum { MOST_TUNINGS = 1024 };
    cuchk_shape size_class = size_class_of(shape);
    uint64_t words[sizeof size_class / 8], key = (uintptr_t)kernel;
    memcpy(words, &size_class, sizeof words);
    for (size_t i = 0; i < CUCHK__COUNT(words); i++) key = cuchk__mix(key, words[i]);

    tuning *found = cuchk__map_get(&tunings, key);
    if (found)
        return found->kernel == kernel && memcmp(&found->size_class, words, sizeof words) == 0 ? found : NULL;
    if (tunings.count == MOST_TUNINGS || (found = calloc(1, sizeof *found)) == NULL) return NULL;
    found->kernel = kernel;
    found->size_class = size_class;
    found->timings.count = cuchk__list_candidates(target, shape, found->timings.choices);
    if (cuchk__map_put(&tunings, key, found)) return found;
    free(found);
    return NULL;
}

static void collect_times(tuning *state) {
    int mode = cuchk__relax_capture_mode();
    for (; state->collected < state->started; state->collected++) {
        timed_launch *launch = &state->launches[state->collected];
        float milliseconds = 0;
        if (!launch->is_queued) break;
        if (launch->stop &&
            cuchk__elapsed_time(launch->start, launch->stop, &milliseconds) == cudaErrorNotReady)
            break;
        cuchk__add_timing(&state->timings, launch->candidate, 1000 * milliseconds / launch->relative_size);
        cuchk__destroy_event(launch->start);
        cuchk__destroy_event(launch->stop);
    }
    cuchk__restore_capture_mode(mode);
}

cuchk__tuned cuchk__tune(const cuchk__loaded_kernel *kernel, const cuchk__target *target,
                         const cuchk_shape *shape, bool may_time) {
    cuchk__tuned tuned = {.is_final = true};
    cuchk__lock(CUCHK__LOCK_TUNER);
    tuning *state = find_tuning(kernel, target, shape);
    bool has_a_choice = state && state->timings.count > 1;
    if (has_a_choice) {
        if (state->collected < state->started) collect_times(state);
        size_t candidate = cuchk__fastest_candidate(&state->timings);
        /* Each candidate's first time tells which are worth the remaining launches. */
        bool awaits_first_times =
            state->started >= state->timings.count && state->collected < state->timings.count;
        if (may_time && !awaits_first_times && state->started < CUCHK__TIMED_LAUNCHES) {
            candidate = cuchk__next_to_time(&state->timings);
            tuned.request =
                (cuchk__timing_request){state, candidate,
                                        (double)cuchk__volume(shape->cuchk_detail_count.axis) /
                                            (double)cuchk__volume(state->size_class.cuchk_detail_count.axis)};
        }
        tuned.choice = state->timings.choices[candidate];
        tuned.is_final = state->collected == CUCHK__TIMED_LAUNCHES;
    }
    cuchk__unlock(CUCHK__LOCK_TUNER);
    if (!has_a_choice) tuned.choice = cuchk__choose(target, shape);
    return tuned;
}

CUCHK__COLD timed_launch *cuchk__start_timing(const cuchk__timing_request *request, cudaStream_t stream) {
    tuning *state = request->tuning;
    cuchk__lock(CUCHK__LOCK_TUNER);
    timed_launch *launch = state->started < CUCHK__TIMED_LAUNCHES ? &state->launches[state->started++] : NULL;
    state->timings.started[request->candidate] += launch != NULL;
    cuchk__unlock(CUCHK__LOCK_TUNER);
    if (!launch) return NULL;
    launch->candidate = request->candidate;
    launch->relative_size = request->relative_size;
    /* Behind a delay, both events and the kernel are queued before the GPU reaches the first, so the time is
     * the GPU's alone. */
    launch->stop = cuchk__create_event();
    cudaEvent_t start = cuchk__create_event();
    cuchk__enqueue_delay(state->kernel->context, stream);
    launch->start = cuchk__record_event(start, stream);
    return launch;
}

CUCHK__COLD void cuchk__stop_timing(timed_launch *launch, cudaStream_t stream, bool was_launched) {
    launch->stop = cuchk__record_event(launch->stop, stream);
    if (!was_launched || !launch->start) {
        cuchk__destroy_event(launch->stop);
        launch->stop = NULL;
    }
    cuchk__lock(CUCHK__LOCK_TUNER);
    launch->is_queued = true;
    cuchk__unlock(CUCHK__LOCK_TUNER);
}
