#include "rules/tuning.h"

void cuchk__add_timing(cuchk__timings *timings, size_t candidate, double time) {
    float *times = timings->times[candidate];
    size_t at = timings->timed[candidate];
    if (!(time > 0) || at == CUCHK__COUNT(timings->times[0])) return;
    for (; at > 0 && times[at - 1] > time; at--) times[at] = times[at - 1];
    times[at] = (float)time;
    timings->timed[candidate]++;
}

/* After its first launch a shape runs several times in a row. It then finds the caches as it leaves them, as
 * it will if it wins. */
static unsigned turns_taken(const cuchk__timings *timings, size_t candidate) {
    enum { LAUNCHES_PER_TURN = 5 };
    return (timings->started[candidate] + LAUNCHES_PER_TURN - 1) / LAUNCHES_PER_TURN;
}

/* Events tick coarsely, so equal times are common, and without an order all would be finalists. */
static bool is_ahead(const cuchk__timings *timings, size_t one, size_t other) {
    float time = timings->times[one][0], other_time = timings->times[other][0];
    return timings->timed[one] && (time < other_time || (time == other_time && one < other));
}

/* The candidate with the fewest turns so far, among the rule's choice and the five fastest. */
size_t cuchk__next_to_time(const cuchk__timings *timings) {
    enum { FINALISTS = 5 };
    size_t next = 0;
    for (size_t i = 1; i < timings->count; i++) {
        size_t faster = 0;
        for (size_t j = 0; j < timings->count; j++) faster += is_ahead(timings, j, i);
        if (faster < FINALISTS && turns_taken(timings, i) < turns_taken(timings, next)) next = i;
    }
    return next;
}

/* A candidate wins only if its median beats that of the rule's choice by a margin, which covers that choice's
 * spread and the events' resolution. */
size_t cuchk__fastest_candidate(const cuchk__timings *timings) {
    double usual = timings->times[0][timings->timed[0] / 2], spread = usual - timings->times[0][0];
    double to_beat = usual * 0.997 - spread - 0.03;
    size_t fastest = 0;
    for (size_t i = 1; i < timings->count; i++) {
        double median = timings->times[i][timings->timed[i] / 2];
        if (timings->timed[i] < 3 || median >= to_beat) continue;
        to_beat = median;
        fastest = i;
    }
    return fastest;
}
