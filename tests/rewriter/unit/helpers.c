/* The code that reports a failed helper must not change how its kernel is checked. */
#include <stdlib.h>

#include "files.h"
#include "rewriting.h"

static cuchk__arena arena;

typedef struct helper_kernel {
    const char *name, *text;
    bool may_wait;
    cuchk__rewritten_kernel result;
} helper_kernel;

static void rewrite_with_all_checks(void *argument) {
    helper_kernel *kernel = argument;
    cuchk__units units = {0};
    const cuchk__unit *unit = cuchk__read_unit(&arena, kernel->text);
    CUCHK__PUSH(&arena, units, unit);
    cuchk__linked_kernel linked = cuchk__link_kernel(&arena, &units, kernel->name);
    cuchk__rewrite_request request = ALL_CHECKS;
    request.is_in_graph = false;
    kernel->may_wait = cuchk__may_wait(&linked);
    kernel->result = cuchk__rewrite_kernel(&arena, &linked, request);
}

TEST_EACH(a_helper_makes_no_flag_no_fence_and_no_unknown_write, 4) {
    bool is_debug = _i / 2;
    file_bytes file = read_whole_file(is_debug ? SAMPLES "helpers_debug.ptx" : SAMPLES "helpers.ptx");
    helper_kernel kernel = {.name = _i % 2 ? "with_block_sum" : "with_assertion", .text = file.data};
    EXPECT_THAT(cuchk__attempt(&arena, rewrite_with_all_checks, &kernel), "%s", arena.failure.text);
    const cuchk__footprint_needs *footprints = &kernel.result.footprints;
    EXPECT(!kernel.may_wait && !kernel.result.races.has_fences);
    EXPECT(!footprints->signals && !footprints->retries_atomic && footprints->use_count == 2);
    /* Under -G the helper's own functions reach shared memory through pointers of unknown origin. */
    EXPECT(is_debug || (!kernel.result.looks_up_pointers && !kernel.result.races.any_buffer_word_bytes));
    cuchk__release_arena(&arena);
    free(file.data);
}
END_TEST
