#include "guard/inspect.h"

#include <stdlib.h>

#include "guard/canary.h"
#include "report/emit.h"
#include "runtime/pointers.h"
#include "runtime/streams.h"

void cuchk__mark_launch(const cuchk__launch *launch, const cuchk__origin *origin) {
    bool is_captured = cuchk__is_capturing(launch->stream);
    if (is_captured || cuchk__prepare_side_stream(launch->context) != cudaSuccess) {
        cuchk__journal_add(launch, origin, is_captured ? CUCHK__CAPTURED : 0);
        return;
    }
    unsigned stream_flags = 0;
    cuchk__quietly(cudaStreamGetFlags(launch->stream, &stream_flags));
    uint64_t serial = cuchk__journal_add(
        launch, origin, CUCHK__MARKED | (stream_flags & cudaStreamNonBlocking ? 0 : CUCHK__BLOCKING_STREAM));
    uintptr_t marker =
        (uintptr_t)&CUCHK__LOAD(&launch->context->mailbox)->finished[serial % CUCHK__JOURNAL_SIZE];
    CUresult result = cuchk__cu.StreamWriteValue32(launch->stream, marker, (uint32_t)serial, 0);
    if (result != CUDA_SUCCESS) cuchk__journal_flag(serial, 0, CUCHK__MARKED);
}

static const cuchk__word *word_within(const cuchk__journal_entry *entry, const cuchk__buffer *buffer) {
    for (unsigned i = 0; i < entry->word_count && entry->serial >= buffer->first_launch; i++)
        if (entry->words[i].value - buffer->start < buffer->size) return &entry->words[i];
    return NULL;
}

bool cuchk__last_launch_with(const cuchk__buffer *buffer, uint64_t end, cuchk__journal_entry *entry) {
    for (uint64_t serial = end; serial-- > cuchk__journal_start();)
        if (cuchk__journal_read(serial, entry) && word_within(entry, buffer)) return true;
    return false;
}

/* The launches given the buffer since its canaries were last seen intact, and captured ones, which may run
 * again at any time. Returns the element size that they use. */
static size_t gather_writers(const cuchk__buffer *buffer, cuchk__fault *writers) {
    size_t element_size = buffer->element_size;
    cuchk__journal_entry entry;
    for (uint64_t serial = cuchk__journal_start(), end = cuchk__journal_end(); serial < end; serial++) {
        if (!cuchk__journal_read(serial, &entry) || (entry.flags & CUCHK__INSPECTED)) continue;
        const cuchk__word *word = word_within(&entry, buffer);
        if (!word) continue;
        if (!element_size) element_size = word->element_size;
        cuchk__add_culprit(writers, &(cuchk__culprit){.origin = entry.origin,
                                                      .name = entry.name,
                                                      .geometry = entry.geometry,
                                                      .suspect.word = *word});
    }
    return element_size;
}

CUCHK__COLD static void explain_damage(const cuchk__record *record, const cuchk__damage *damage,
                                       cuchk__origin *blamed, cuchk__finding *finding) {
    cuchk__fault writers = {0};
    cuchk__buffer buffer = record->buffer;
    size_t element = buffer.element_size = gather_writers(&buffer, &writers);
    cuchk__phrase who = writers.culprit_count == 1
                            ? cuchk__say("`%s`", cuchk__kernel_name(writers.culprits[0].name).text)
                            : cuchk__say("a kernel");
    cuchk__find(finding, CUCHK__BUFFER_OVERFLOW, cudaErrorInvalidValue, "%s wrote %s of a buffer of %s",
                who.text, damage->is_before ? "before the start" : "past the end",
                cuchk__bytes(buffer.size).text);
    finding->cause = writers.culprit_count == 1
                         ? 0
                         : cuchk__mix(cuchk__line_key(&buffer.allocated), CUCHK__BUFFER_OVERFLOW);

    cuchk__phrase indices = {""};
    if (element) {
        long long nearest = (long long)((damage->nearest + (damage->is_before ? 0 : buffer.size)) / element),
                  farthest =
                      (long long)((damage->farthest + (damage->is_before ? 0 : buffer.size)) / element);
        if (damage->is_before) nearest = -nearest - 1, farthest = -farthest - 1;
        indices = nearest == farthest ? cuchk__say(" (index %lld)", nearest)
                                      : cuchk__say(" (indices %lld to %lld)", nearest, farthest);
    }
    cuchk__note(finding, "the writes reach %s%s %s it%s", damage->may_go_on ? "at least " : "",
                cuchk__bytes(damage->farthest + 1).text, damage->is_before ? "before" : "past", indices.text);
    cuchk__note_history(finding, &buffer);
    if (writers.culprit_count == 0)
        cuchk__note(finding, "no launch that cuchk saw was given the buffer directly");
    if (writers.culprit_count > 1)
        cuchk__note(finding, "these launches were given the buffer, so each is a candidate:");
    for (size_t i = 0; i < writers.culprit_count; i++) {
        const cuchk__culprit *writer = &writers.culprits[i];
        cuchk__note(finding, "%s`%s` ran as %s, with the buffer in argument %u",
                    writers.culprit_count > 1 ? cuchk__say("  %s: ", cuchk__where(&writer->origin).text).text
                                              : "",
                    cuchk__kernel_name(writer->name).text, cuchk__geometry_text(&writer->geometry).text,
                    writer->suspect.word.position);
    }
    cuchk__note(finding, "noticed at %s", cuchk__is_known(blamed) ? cuchk__where(blamed).text : "exit");
    cuchk__help(finding, damage->is_before ? "look for an index that can be negative, such as i - 1 at i = 0"
                                           : "a rounded-up grid has spare threads: test the index, as in `if "
                                             "(i < n)`, and check the size allocated");
    if (writers.culprit_count > 1)
        cuchk__help(finding, "run with CUCHK_OPTIONS=guard,sync to find the launch");
    if (writers.culprit_count == 1)
        *blamed = writers.culprits[0].origin;
    else if (!cuchk__is_known(blamed))
        *blamed = buffer.allocated;
}

/* Under CUCHK__LOCK_GUARD. */
static bool is_damaged(const cuchk__record *record, cuchk__damage *damage) {
    if (record->protection == CUCHK__UNGUARDED || record->buffer.is_freed ||
        !cuchk__context_is_alive(record->context))
        return false;
    CUcontext before = cuchk__switch_context(record->context);
    bool found = cuchk__find_damage(record, damage);
    cuchk__cu.CtxSetCurrent(before);
    return found;
}

bool cuchk__inspect_record(const cuchk__record *record, cuchk__origin *blamed, cuchk__finding *finding) {
    cuchk__damage damage;
    cuchk__lock(CUCHK__LOCK_GUARD);
    bool found = is_damaged(record, &damage);
    cuchk__unlock(CUCHK__LOCK_GUARD);
    if (found) explain_damage(record, &damage, blamed, finding);
    return found;
}

/* Skips a buffer that is newer than the launch: if it is stream-ordered, it may have no canaries yet. */
static cudaError_t inspect_as_of(uint64_t serial, uintptr_t address, const cuchk__origin *noticed,
                                 bool *was_skipped) {
    cuchk__record record;
    cuchk__damage damage;
    /* The lock keeps another thread from releasing the buffer between the two steps. */
    cuchk__lock(CUCHK__LOCK_GUARD);
    *was_skipped = cuchk__describe(address, &record).buffer.first_launch > serial;
    bool found = !*was_skipped && is_damaged(&record, &damage);
    cuchk__unlock(CUCHK__LOCK_GUARD);
    if (!found) return cudaSuccess;
    cuchk__finding finding;
    cuchk__origin blamed = *noticed;
    explain_damage(&record, &damage, &blamed, &finding);
    return cuchk__emit_about(&finding, &blamed, noticed);
}

cudaError_t cuchk__inspect_address(uintptr_t address, const cuchk__origin *noticed) {
    bool was_skipped;
    return inspect_as_of(UINT64_MAX, address, noticed, &was_skipped);
}

static bool awaits_inspection(uint64_t serial, const cuchk__context *context, cuchk__journal_entry *entry) {
    return cuchk__journal_read(serial, entry) && entry->context == context &&
           !(entry->flags & (CUCHK__INSPECTED | CUCHK__CAPTURED));
}

CUCHK__COLD cudaError_t cuchk__inspect_finished_launches(cuchk__context *context,
                                                         const cuchk__origin *noticed) {
    uint64_t start = CUCHK__LOAD(&context->inspected), end = cuchk__journal_end(), unfinished = end,
             recent[64] = {0};
    unsigned char has_finished[CUCHK__JOURNAL_SIZE] = {0};
    cuchk__journal_entry entry;
    cudaError_t status = cudaSuccess;
    if (start + CUCHK__JOURNAL_SIZE < end) start = end - CUCHK__JOURNAL_SIZE;
    /* Listed first: a launch that finishes later may write after its buffer was read. */
    for (uint64_t serial = end; serial-- > start;) {
        if (!awaits_inspection(serial, context, &entry)) continue;
        has_finished[serial - start] = cuchk__has_finished(&entry);
        if (!has_finished[serial - start]) unfinished = serial;
    }
    for (uint64_t serial = start; serial < end; serial++) {
        if (!has_finished[serial - start] || !cuchk__journal_read(serial, &entry)) continue;
        for (unsigned i = 0; i < entry.word_count; i++) {
            uint64_t address = entry.words[i].value,
                     *seen = &recent[cuchk__mix(0, address) % CUCHK__COUNT(recent)];
            if (*seen == address || !cuchk__may_be_gpu_memory(address)) continue;
            bool was_skipped;
            cudaError_t found = inspect_as_of(serial, address, noticed, &was_skipped);
            if (!was_skipped) *seen = address;
            if (status == cudaSuccess) status = found;
        }
        cuchk__journal_flag(serial, CUCHK__INSPECTED, 0);
    }
    CUCHK__STORE(&context->inspected, unfinished);
    return status;
}

typedef struct guarded_list {
    const cuchk__context *context;
    uintptr_t *starts;
    size_t count, capacity;
} guarded_list;

static bool list_guarded(const cuchk__record *record, void *argument) {
    guarded_list *list = argument;
    if (record->protection == CUCHK__UNGUARDED || record->context != list->context) return true;
    if (list->count < list->capacity) list->starts[list->count] = record->buffer.start;
    list->count++;
    return true;
}

void cuchk__inspect_everything(const cuchk__context *context, const cuchk__origin *noticed) {
    guarded_list counted = {.context = context};
    cuchk__visit_records(list_guarded, &counted);
    guarded_list list = {context, calloc(counted.count + 1, sizeof(uintptr_t)), 0, counted.count};
    if (!list.starts) return;
    cuchk__visit_records(list_guarded, &list);
    for (size_t i = 0; i < list.count && i < list.capacity; i++)
        cuchk__inspect_address(list.starts[i], noticed);
    free(list.starts);
}
