#include "guard/leaks.h"

#include "guard/heap.h"
#include "report/emit.h"
#include "runtime/pointers.h"

static bool keep_if_current(const cuchk__record *record, void *gave_up_fences) {
    if (record->protection == CUCHK__FENCED && *(bool *)gave_up_fences) return false;
    return !record->is_in_graph && cuchk__record_is_current(record);
}

static bool every_record(const cuchk__record *record, const void *unused) {
    (void)record, (void)unused;
    return true;
}

static void report_leaks(void) {
    cuchk__holders holders;
    /* A program that fails seldom gets as far as its clean-up. */
    if (cuchk__error_count() || cuchk__is_forked_child()) return;
    cuchk__list_holders(&holders, every_record, NULL);
    for (size_t i = 0; i < holders.count; i++) {
        const cuchk__holder *holder = &holders.of[i];
        cuchk__finding finding;
        cuchk__find(&finding, CUCHK__LEAK, cudaSuccess, "%zu buffer%s allocated here %s never freed: %s",
                    holder->count, cuchk__plural(holder->count), holder->count == 1 ? "was" : "were",
                    cuchk__bytes(holder->bytes).text);
        if (i + 1 == holders.count && holders.unlisted)
            cuchk__note(&finding, "%zu more buffers, from other lines, are not listed", holders.unlisted);
        cuchk__help(&finding, holder->count == 1
                                  ? "free it after its last use; ignore=leak silences this"
                                  : "free each after its last use, or allocate once and reuse the buffer");
        cuchk__emit(&finding, &holder->origin);
    }
}

void cuchk__report_leaks_last(void) {
    bool gave_up_fences = cuchk__gave_up_fences();
    cuchk__guard_sweep();
    cuchk__visit_records(keep_if_current, &gave_up_fences);
    cuchk__report_last_at_exit(report_leaks);
}
