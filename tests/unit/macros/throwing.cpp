#include "throwing.h"

int throw_through(void (*work)(), int times) {
    cuchk_set_handler([](const cuchk_report *report, void *) { throw report->exit_code; }, nullptr);
    int caught = 0;
    for (int i = 0; i < times; i++) {
        try {
            work();
        } catch (int) {
            caught++;
        }
    }
    cuchk_set_handler(nullptr, nullptr);
    return caught;
}
