#include "rules/race.h"

void cuchk__race_record(cuchk__race *race, size_t candidate, double time) {
    float *times = race->times[candidate];
    size_t at = race->timed[candidate];
    if (!(time > 0) || at == CUCHK__COUNT(race->times[0])) return;
    for (; at > 0 && times[at - 1] > time; at--) times[at] = times[at - 1];
    times[at] = (float)time;
    race->timed[candidate]++;
}

size_t cuchk__race_next(const cuchk__race *race) {
    enum { FINALISTS = 5 };
    size_t next = 0;
    for (size_t i = 1; i < race->count; i++) {
        size_t faster = 0;
        for (size_t j = 0; j < race->count; j++)
            faster += race->timed[j] && race->times[j][0] < race->times[i][0];
        if (faster < FINALISTS && race->started[i] < race->started[next]) next = i;
    }
    return next;
}

/* A short kernel's times are mostly the host's jitter. So a candidate's usual time has to beat the best
 * that the rule's choice ever had, by more than that choice varies and than the events can resolve. */
size_t cuchk__race_leader(const cuchk__race *race) {
    double best = race->times[0][0], spread = race->times[0][race->timed[0] / 2] - best;
    double to_beat = best * 0.997 - 2 * spread - 0.2;
    size_t leader = 0;
    for (size_t i = 1; i < race->count; i++) {
        double median = race->times[i][race->timed[i] / 2];
        if (race->timed[i] < 3 || median >= to_beat) continue;
        to_beat = median;
        leader = i;
    }
    return leader;
}
