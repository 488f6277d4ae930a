/* A scenario is a small program that needs a process to itself: it faults, exits, or reads options from
 * the environment. `PROGRAM NAME` runs one; expectations.c says what it must do.
 *
 * Within a scenario, the reports must give each line that ends in `// cited`, and none that ends in
 * `// innocent`.
 */
#ifndef CUCHK_TESTS_SCENARIO_H
#define CUCHK_TESTS_SCENARIO_H

#ifdef __cplusplus
extern "C" {
#endif

void scenario_add(const char *name, void (*run)(void));
void scenario_require(int holds, const char *condition, int line);

#ifdef __cplusplus
}
#endif

#define SCENARIO(name)                                                                                       \
    static void name();                                                                                      \
    __attribute__((constructor)) static void name##_add() {                                                  \
        scenario_add(#name, name);                                                                           \
    }                                                                                                        \
    static void name()

/* Exits with 1 unless the condition holds. */
#define REQUIRE(condition) scenario_require((condition) ? 1 : 0, #condition, __LINE__)

#endif
