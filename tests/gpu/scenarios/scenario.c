#include "scenario.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SCENARIOS = 64 };

static struct {
    const char *name;
    void (*run)(void);
} scenarios[MOST_SCENARIOS];
static int scenario_count;

void scenario_add(const char *name, void (*run)(void)) {
    assert(scenario_count < MOST_SCENARIOS);
    scenarios[scenario_count].name = name;
    scenarios[scenario_count++].run = run;
}

void scenario_require(int holds, const char *condition, int line) {
    if (holds) return;
    fprintf(stderr, "line %d of the scenario requires %s\n", line, condition);
    _Exit(EXIT_FAILURE);
}

int main(int argc, char **argv) {
    for (int i = 0; argc == 2 && i < scenario_count; i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return EXIT_SUCCESS;
        }
    }
    fprintf(stderr, "usage: %s SCENARIO, one of:\n", argv[0]);
    for (int i = 0; i < scenario_count; i++) fprintf(stderr, "  %s\n", scenarios[i].name);
    return 2;
}
