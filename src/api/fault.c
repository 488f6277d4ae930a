#include "api/fault.h"

#include <stdlib.h>
#include <string.h>

#include "api/call.h"
#include "api/failure.h"
#include "rules/sizes.h"
#include "runtime/journal.h"
#include "runtime/pointers.h"

/* A fixed-size set that may claim a key it was never given, which only weakens a hint. */
typedef struct key_filter {
    unsigned char bits[8192];
} key_filter;

static bool test_key(key_filter *filter, uint64_t key, bool add) {
    unsigned char *byte = &filter->bits[key / 8 % sizeof filter->bits], bit = (unsigned char)(1u << key % 8);
    bool was_there = *byte & bit;
    if (add) *byte |= bit;
    return was_there;
}

/* Adds a finished launch to the filter, or rates an unfinished one against it. */
static int novelty_of(const cuchk__journal_entry *entry, key_filter *finished, bool add) {
    uint64_t kernel = cuchk__mix(0, (uintptr_t)entry->name),
             launch = cuchk__mix(kernel, cuchk__line_key(&entry->origin));
    launch = cuchk__mix(cuchk__mix(launch, cuchk__volume(entry->geometry.grid)),
                        cuchk__volume(entry->geometry.block));
    for (unsigned i = 0; i < entry->word_count; i++) launch = cuchk__mix(launch, entry->words[i].value);
    return !test_key(finished, kernel, add) + !test_key(finished, launch, add);
}

/* The streams that have an unfinished launch, behind which later ones were still queued. */
typedef struct stalled_streams {
    uintptr_t keys[256];
    size_t count;
    bool legacy, any_blocking;
} stalled_streams;

static bool was_still_queued(const cuchk__journal_entry *entry, stalled_streams *stalled) {
    bool is_legacy = entry->stream == (uintptr_t)cudaStreamLegacy,
         is_blocking = entry->flags & CUCHK__BLOCKING_STREAM;
    bool is_queued = is_legacy ? stalled->any_blocking : is_blocking && stalled->legacy;
    stalled->legacy |= is_legacy;
    stalled->any_blocking |= is_blocking;
    for (size_t i = 0; i < stalled->count; i++)
        if (stalled->keys[i] == entry->stream) return true;
    if (stalled->count < CUCHK__COUNT(stalled->keys)) stalled->keys[stalled->count++] = entry->stream;
    return is_queued;
}

static cuchk__suspect find_suspect(const cuchk__journal_entry *entry, cudaError_t status) {
    cuchk__suspect worst = {0};
    size_t largest = 0;
    for (unsigned i = 0; i < entry->word_count; i++)
        largest = cuchk__max(largest, cuchk__range_at(entry->words[i].value).size);
    for (unsigned i = 0; i < entry->word_count; i++) {
        const cuchk__word *word = &entry->words[i];
        cuchk__pointer pointer = cuchk__describe(word->value, NULL);
        /* A free in stream order returns while earlier launches are still using the buffer. */
        if (cuchk__points_to_freed(&pointer) && entry->serial < pointer.buffer.launches_end) continue;
        bool is_an_end = !cuchk__cuda_knows(&pointer) && !pointer.buffer.is_freed &&
                         cuchk__range_beside(word->value, word->element_size).size;
        cuchk__suspicion kind =
            is_an_end ? CUCHK__NO_SUSPICION
                      : cuchk__suspect_word(word, &pointer, largest, entry->context->device, status);
        if (kind > worst.kind) worst = (cuchk__suspect){kind, *word, pointer};
    }
    return worst;
}

static void gather_fenced(cuchk__fault *fault) {
    cuchk__journal_entry entry;
    if (!fault->culprit_count || !cuchk__journal_read(fault->culprits[0].serial, &entry)) return;
    for (unsigned i = 0; i < entry.word_count && fault->fenced_count < CUCHK__COUNT(fault->fenced); i++) {
        cuchk__record record;
        cuchk__pointer pointer = cuchk__describe(entry.words[i].value, &record);
        if (record.protection == CUCHK__FENCED)
            fault->fenced[fault->fenced_count++] =
                (cuchk__suspect){.word = entry.words[i], .pointer = pointer};
    }
}

static void gather_culprits(cuchk__context *context, cuchk__fault *fault) {
    key_filter finished = {{0}};
    stalled_streams stalled = {{0}, 0, false, false};
    cuchk__journal_entry entry;
    uint64_t start = cuchk__journal_start(), end = cuchk__journal_end();
    for (uint64_t serial = start; serial < end; serial++)
        if (cuchk__journal_read(serial, &entry) && entry.context == context && cuchk__has_finished(&entry))
            novelty_of(&entry, &finished, true);
    fault->is_tracked = cuchk__flags() & CUCHK__GUARD;
    fault->is_synchronous = cuchk__flags() & CUCHK__SYNC;
    for (uint64_t serial = start; serial < end; serial++) {
        if (!cuchk__journal_read(serial, &entry) || entry.context != context ||
            (entry.flags & CUCHK__CAPTURED) || cuchk__has_finished(&entry))
            continue;
        /* A launch without a marker may have finished unseen, and so holds up nothing. */
        stalled_streams *queue = &stalled, copy;
        if (!(entry.flags & CUCHK__MARKED)) copy = stalled, queue = &copy;
        if (fault->is_tracked && was_still_queued(&entry, queue)) continue;
        fault->sees_all |= cuchk__is_wrapped(&entry.origin);
        cuchk__add_culprit(fault, &(cuchk__culprit){entry.origin, entry.name, entry.geometry, 1, serial,
                                                    novelty_of(&entry, &finished, false),
                                                    find_suspect(&entry, fault->status)});
    }
    fault->last_wait = cuchk__journal_last_wait(context);
    gather_fenced(fault);
}

/* Other threads' reports may point into it, and the mailbox does not outlive a reset. */
static const cuchk_detail_assertion *failed_assertion(cuchk__context *context) {
    const cuchk__mailbox *mailbox = CUCHK__LOAD(&context->mailbox);
    if (!mailbox || !mailbox->assertion.complete) return NULL;
    cuchk__lock(CUCHK__LOCK_FACTS);
    if (!context->assertion.complete) context->assertion = mailbox->assertion;
    cuchk__unlock(CUCHK__LOCK_FACTS);
    return &context->assertion;
}

CUCHK__COLD cudaError_t cuchk__report_fault(const cuchk__origin *noticed, cudaError_t status) {
    cuchk__context *context = cuchk__peek_context();
    if (context && cuchk__is_wrapped(noticed) && CUCHK__LOAD(&context->fault_was_said))
        return cuchk__echo(noticed, status);
    cuchk__fault fault = {.status = status,
                          .sees_all = cuchk__is_wrapped(noticed),
                          .is_at_exit = !cuchk__is_known(noticed),
                          .noticed = *noticed};
    const cuchk_detail_assertion *assertion = context ? failed_assertion(context) : NULL;
    if (context) gather_culprits(context, &fault);

    cuchk__finding finding;
    cuchk__origin blamed = *cuchk__explain_fault(&fault, assertion, &finding);
    if (assertion) blamed = (cuchk__origin){{assertion->file, assertion->line, assertion->call, NULL}, NULL};
    cuchk__note(&finding, "the CUDA context is lost (%s): every later call fails until the program restarts",
                cudaGetErrorName(finding.status));
    finding.cause = cuchk__mix(CUCHK__KERNEL_FAULT, context ? context->id : 0);
    cuchk__suspicion suspicion = fault.culprits[0].suspect.kind;
    finding.is_echo = CUCHK__LOAD(&cuchk__an_allocation_failed) &&
                      (suspicion == CUCHK__SUSPECT_NULL || suspicion == CUCHK__SUSPECT_WILD);
    if (context)
        CUCHK__STORE(cuchk__this_thread.try_depth ? &context->fault_was_caught : &context->fault_was_said, 1);
    cudaGetLastError();
    return cuchk__emit_about(&finding, &blamed, noticed);
}

bool cuchk__any_fault_was_said(void) {
    const cuchk__context *context = cuchk__all_contexts();
    while (context && !CUCHK__LOAD(&context->fault_was_said)) context = context->next;
    return context != NULL;
}

void cuchk_detail_assertion_failed_on_host(cuchk_site site, int has_index, long long index, long long bound) {
    cuchk__finding finding;
    cuchk__explain_assertion(has_index, index, bound, &finding);
    cuchk__note(&finding, "it failed in host code");
    cuchk__emit_unconditionally(&finding, &(cuchk__origin){.site = site});
    abort(); /* the caller would go on to the bad access */
}
