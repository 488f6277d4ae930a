#include "runtime/records.h"

#include <stdlib.h>

#include "runtime/journal.h"

/* A hash table with two keys. A record is chained by its range only where that is not its start. */
enum { BY_START, BY_RANGE };

typedef struct record_node {
    struct record_node *next[2];
    cuchk__record record;
} record_node;

/* All under CUCHK__LOCK_RECORDS. */
static record_node *first_buckets[2 * 256];
static struct {
    record_node **buckets; /* `size` for each key */
    size_t size, count;
} record_table = {first_buckets, CUCHK__COUNT(first_buckets) / 2, 0};

static struct {
    struct {
        uintptr_t start;
        size_t size;
    } spans[CUCHK__FREED_KEPT]; /* apart from the buffers, so that a search stays in the cache */
    cuchk__buffer buffers[CUCHK__FREED_KEPT];
    size_t count;
} freed_ring;

cuchk__shared cuchk__free_count;

static uintptr_t key_of(const record_node *node, int by) {
    return by == BY_START ? node->record.buffer.start : node->record.range;
}

static int keys_of(const record_node *node) {
    return node->record.range == node->record.buffer.start ? 1 : 2;
}

static record_node **bucket_of(uintptr_t key, int by) {
    return &record_table
                .buckets[(size_t)by * record_table.size + (cuchk__mix(0, key) & (record_table.size - 1))];
}

static record_node *find_node(uintptr_t key, int by) {
    record_node *node = *bucket_of(key, by);
    while (node && key_of(node, by) != key) node = node->next[by];
    return node;
}

static void link_node(record_node *node) {
    for (int by = 0; by < keys_of(node); by++) {
        record_node **bucket = bucket_of(key_of(node, by), by);
        node->next[by] = *bucket;
        *bucket = node;
    }
}

static void drop_node(record_node *node) {
    if (!node) return;
    for (int by = 0; by < keys_of(node); by++) {
        record_node **link = bucket_of(key_of(node, by), by);
        while (*link != node) link = &(*link)->next[by];
        *link = node->next[by];
    }
    record_table.count--;
    free(node);
}

/* If there is no memory for it, the chains just get longer. */
static void grow_record_table(void) {
    record_node **old = record_table.buckets, **larger = calloc(record_table.size * 8, sizeof(record_node *));
    if (!larger) return;
    size_t old_size = record_table.size;
    record_table.buckets = larger;
    record_table.size *= 4;
    for (size_t i = 0; i < old_size; i++) {
        for (record_node *node = old[i], *next; node; node = next) {
            next = node->next[BY_START];
            link_node(node);
        }
    }
    if (old != first_buckets) free(old);
}

bool cuchk__add_record(const cuchk__record *record) {
    record_node *node = malloc(sizeof *node);
    cuchk__lock(CUCHK__LOCK_RECORDS);
    drop_node(find_node(record->buffer.start, BY_START));
    if (record->range != record->buffer.start) drop_node(find_node(record->range, BY_START));
    if (node) {
        node->record = *record;
        if (++record_table.count > record_table.size) grow_record_table();
        link_node(node);
    }
    cuchk__unlock(CUCHK__LOCK_RECORDS);
    return node != NULL;
}

bool cuchk__find_record(uintptr_t start, cuchk__record *record) {
    cuchk__lock(CUCHK__LOCK_RECORDS);
    record_node *node = find_node(start, BY_START);
    if (!node) node = find_node(start, BY_RANGE);
    if (node) *record = node->record;
    cuchk__unlock(CUCHK__LOCK_RECORDS);
    return node != NULL;
}

bool cuchk__take_record(uintptr_t start, cuchk__record *record) {
    cuchk__lock(CUCHK__LOCK_RECORDS);
    record_node *node = find_node(start, BY_START);
    bool found = node != NULL;
    if (found) *record = node->record;
    drop_node(node);
    cuchk__unlock(CUCHK__LOCK_RECORDS);
    return found;
}

void cuchk__visit_records(bool (*visit)(const cuchk__record *record, void *argument), void *argument) {
    cuchk__lock(CUCHK__LOCK_RECORDS);
    for (size_t i = 0; i < record_table.size; i++) {
        for (record_node *node = record_table.buckets[i], *next; node; node = next) {
            next = node->next[BY_START];
            if (!visit(&node->record, argument)) drop_node(node);
        }
    }
    cuchk__unlock(CUCHK__LOCK_RECORDS);
}

void cuchk__remember_freed(const cuchk__buffer *buffer, const cuchk__origin *origin) {
    cuchk__lock(CUCHK__LOCK_RECORDS);
    size_t slot = freed_ring.count++ % CUCHK__FREED_KEPT;
    freed_ring.spans[slot].start = buffer->start;
    freed_ring.spans[slot].size = buffer->size;
    freed_ring.buffers[slot] = *buffer;
    if (!buffer->is_freed) freed_ring.buffers[slot].launches_end = cuchk__journal_end();
    freed_ring.buffers[slot].is_freed = true;
    freed_ring.buffers[slot].freed = *origin;
    CUCHK__STORE(&cuchk__free_count, (unsigned)freed_ring.count);
    cuchk__unlock(CUCHK__LOCK_RECORDS);
    for (size_t at = 0; at < sizeof *buffer + 64; at += 64)
        CUCHK__PREFETCH((char *)&freed_ring.buffers[(slot + 1) % CUCHK__FREED_KEPT] + at);
}

bool cuchk__find_freed(uintptr_t address, cuchk__buffer *buffer) {
    bool found = false;
    cuchk__lock(CUCHK__LOCK_RECORDS);
    for (size_t age = 1; age <= CUCHK__FREED_KEPT && age <= freed_ring.count && !found; age++) {
        size_t slot = (freed_ring.count - age) % CUCHK__FREED_KEPT;
        found = address - freed_ring.spans[slot].start < freed_ring.spans[slot].size;
        if (found) *buffer = freed_ring.buffers[slot];
    }
    cuchk__unlock(CUCHK__LOCK_RECORDS);
    return found;
}
