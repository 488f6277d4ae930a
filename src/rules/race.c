#include "rules/race.h"

void cuchk__race_record(cuchk__race *race, size_t candidate, double time) {
    /* Noise only ever adds time. */
    if (time > 0 && (race->best[candidate] == 0 || time < race->best[candidate]))
        race->best[candidate] = time;
}

size_t cuchk__race_next(const cuchk__race *race) {
    enum { FINALISTS = 5 };
    size_t next = 0;
    for (size_t i = 1; i < race->count; i++) {
        size_t faster = 0;
        for (size_t j = 0; j < race->count; j++)
            faster += race->best[j] != 0 && race->best[j] < race->best[i];
        if (faster < FINALISTS && race->started[i] < race->started[next]) next = i;
    }
    return next;
}

size_t cuchk__race_leader(const cuchk__race *race) {
    /* A lead within the noise does not unseat the rule's choice. */
    double to_beat = race->best[0] * 0.995 - 0.2;
    size_t leader = 0;
    for (size_t i = 1; i < race->count; i++) {
        if (race->best[i] == 0 || race->best[i] >= to_beat) continue;
        to_beat = race->best[i];
        leader = i;
    }
    return leader;
}
