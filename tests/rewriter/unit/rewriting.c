#include "rewriting.h"

static cuchk__arena arena;

typedef struct rewriting {
    const char *kernel, *const *texts;
    cuchk__rewrite_request request;
    outcome result;
} rewriting;

static void read_and_rewrite(void *argument) {
    rewriting *job = argument;
    cuchk__units units = {0};
    for (const char *const *text = job->texts; *text; text++) {
        const cuchk__unit *unit = cuchk__read_unit(&arena, *text);
        CUCHK__PUSH(&arena, units, unit);
    }
    cuchk__linked_kernel kernel = cuchk__link_kernel(&arena, &units, job->kernel);
    if (!kernel.symbols.count) return;
    job->result.may_wait = cuchk__may_wait(&kernel);
    job->result.kernel = cuchk__rewrite_kernel(&arena, &kernel, job->request);
    job->result.ptx = job->result.kernel.ptx;
}

outcome rewrite_named(const char *kernel, const char *const *texts, cuchk__rewrite_request request) {
    rewriting job = {kernel, texts, request, {.ptx = ""}};
    cuchk__release_arena(&arena);
    cuchk__attempt(&arena, read_and_rewrite, &job);
    job.result.refusal = arena.failure.text;
    return job.result;
}

const char *rewritten(const char *text, cuchk__rewrite_request request) {
    outcome result = rewrite_named("k", WORDS(text), request);
    EXPECT_THAT(*result.ptx, "%s", result.refusal);
    return result.ptx;
}

const char *refusal_of(const char *text) {
    return rewrite_named("k", WORDS(text), ALL_CHECKS).refusal;
}
