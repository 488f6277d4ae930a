#include "runtime/journal.h"

#include <string.h>

#include "report/thread.h"

/* Written under CUCHK__LOCK_JOURNAL. */
static cuchk__journal_entry journal[CUCHK__JOURNAL_SIZE];
static volatile uint64_t next_serial = 1;

/* The per-thread stream has one handle for all threads. */
static uintptr_t stream_key(cudaStream_t stream) {
    return stream == cudaStreamPerThread ? (uintptr_t)&cuchk__this_thread : (uintptr_t)stream;
}

static size_t stream_slot(const cuchk__context *context, uintptr_t key) {
    return cuchk__mix(0, key) % CUCHK__COUNT(context->streams);
}

/* Pointers, wide integers, and what looks like an address near the start of a struct. */
static void keep_words(cuchk__journal_entry *entry, const cuchk_kernel *kernel, void **args) {
    enum { STRUCT_BYTES_SEARCHED = 256, ADDRESS_BITS = 48 };
    unsigned count = 0;
    for (size_t i = 0; args && i < kernel->param_count; i++) {
        const cuchk_param *param = &kernel->params[i];
        for (unsigned at = 0;
             param->kind != CUCHK_PARAM_OTHER && at + 8 <= param->size && at < STRUCT_BYTES_SEARCHED;
             at += 8) {
            uint64_t value;
            memcpy(&value, (const char *)args[i] + at, sizeof value);
            if (param->kind == CUCHK_PARAM_STRUCT && (cuchk__is_near_null(value) || value >> ADDRESS_BITS))
                continue;
            if (param->kind == CUCHK__PARAM_UNTYPED && !cuchk__looks_like_an_address(value)) continue;
            cuchk_param_kind kind = param->kind == CUCHK__PARAM_UNTYPED ? CUCHK_PARAM_POINTER : param->kind;
            if (count < CUCHK__COUNT(entry->words))
                entry->words[count++] =
                    (cuchk__word){value, param->element_size, (unsigned short)(i + 1), (unsigned short)kind};
        }
    }
    entry->word_count = count;
}

uint64_t cuchk__journal_add(const cuchk__launch *launch, const cuchk__origin *origin, unsigned flags) {
    cuchk__lock(CUCHK__LOCK_JOURNAL);
    uint64_t serial = CUCHK__LOAD(&next_serial);
    cuchk__journal_entry *entry = &journal[serial % CUCHK__JOURNAL_SIZE];
    entry->serial = serial;
    entry->origin = *origin;
    entry->name = !launch->kernel ? NULL : launch->kernel->name ? launch->kernel->name : "a kernel";
    entry->context = launch->context;
    entry->stream = stream_key(launch->stream);
    entry->geometry = launch->geometry;
    entry->flags = flags;
    entry->word_count = 0;
    if (launch->kernel) keep_words(entry, launch->kernel, launch->args);
    CUCHK__STORE(&next_serial, serial + 1);
    cuchk__unlock(CUCHK__LOCK_JOURNAL);
    /* The ring is larger than the cache, and the unlock would wait for each line that the next entry misses.
     */
    for (size_t at = 0; at < 256; at += 64)
        CUCHK__PREFETCH((char *)&journal[(serial + 1) % CUCHK__JOURNAL_SIZE] + at);
    return serial;
}

uint64_t cuchk__journal_end(void) {
    return CUCHK__LOAD(&next_serial);
}

uint64_t cuchk__journal_start(void) {
    uint64_t end = cuchk__journal_end();
    return end > CUCHK__JOURNAL_SIZE ? end - CUCHK__JOURNAL_SIZE : 1;
}

bool cuchk__journal_read(uint64_t serial, cuchk__journal_entry *entry) {
    cuchk__lock(CUCHK__LOCK_JOURNAL);
    *entry = journal[serial % CUCHK__JOURNAL_SIZE];
    cuchk__unlock(CUCHK__LOCK_JOURNAL);
    return entry->serial == serial;
}

void cuchk__journal_flag(uint64_t serial, unsigned set, unsigned cleared) {
    cuchk__lock(CUCHK__LOCK_JOURNAL);
    cuchk__journal_entry *entry = &journal[serial % CUCHK__JOURNAL_SIZE];
    if (entry->serial == serial) entry->flags = (entry->flags | set) & ~cleared;
    cuchk__unlock(CUCHK__LOCK_JOURNAL);
}

void cuchk__journal_waited(cuchk__context *context, cudaStream_t stream, uint64_t end,
                           const cuchk__origin *origin) {
    uintptr_t key = stream_key(stream);
    cuchk__lock(CUCHK__LOCK_JOURNAL);
    context->last_wait = *origin;
    if (stream) {
        context->streams[stream_slot(context, key)].stream = key;
        context->streams[stream_slot(context, key)].waited = end;
    } else if (end > context->waited) {
        context->waited = end;
    }
    cuchk__unlock(CUCHK__LOCK_JOURNAL);
}

cuchk__origin cuchk__journal_last_wait(const cuchk__context *context) {
    cuchk__lock(CUCHK__LOCK_JOURNAL);
    cuchk__origin origin = context->last_wait;
    cuchk__unlock(CUCHK__LOCK_JOURNAL);
    return origin;
}

bool cuchk__has_finished(const cuchk__journal_entry *entry) {
    cuchk__context *context = entry->context;
    if ((entry->flags & CUCHK__MARKED) &&
        CUCHK__LOAD(&CUCHK__LOAD(&context->mailbox)->finished[entry->serial % CUCHK__JOURNAL_SIZE]) ==
            (uint32_t)entry->serial)
        return true;
    size_t slot = stream_slot(context, entry->stream);
    cuchk__lock(CUCHK__LOCK_JOURNAL);
    bool was_waited = entry->serial < context->waited || (context->streams[slot].stream == entry->stream &&
                                                          entry->serial < context->streams[slot].waited);
    cuchk__unlock(CUCHK__LOCK_JOURNAL);
    return was_waited;
}
