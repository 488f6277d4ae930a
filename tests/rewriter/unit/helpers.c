/* The code that reports a failed helper must not change how its kernel is checked. */
#include <stdlib.h>

#include "files.h"
#include "rewriting.h"

TEST_EACH(a_helper_makes_no_flag_no_fence_and_no_unknown_write, 4) {
    bool is_debug = _i / 2;
    file_bytes file = read_whole_file(is_debug ? SAMPLES "helpers_debug.ptx" : SAMPLES "helpers.ptx");
    cuchk__rewrite_request request = ALL_CHECKS;
    request.is_in_graph = false;
    outcome result = rewrite_named(_i % 2 ? "with_block_sum" : "with_assertion", WORDS(file.data), request);
    EXPECT_THAT(*result.ptx, "%s", result.refusal);
    const cuchk__footprint_needs *footprints = &result.kernel.footprints;
    EXPECT(!result.may_wait && !result.kernel.races.has_fences);
    EXPECT(!footprints->signals && !footprints->retries_atomic && footprints->use_count == 2);
    /* Under -G the helper's own functions reach shared memory through pointers of unknown origin. */
    EXPECT(is_debug || (!result.kernel.looks_up_pointers && !result.kernel.races.any_buffer_word_bytes));
    free(file.data);
}
END_TEST
