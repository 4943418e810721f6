#include "sensor/correlate/partition.h"

#include <stdlib.h>

#include "parsers/base/text.h"

static int by_moment(const void *left, const void *right) {
    const struct fact *a = left, *b = right;
    int order = ORDER(fact_moment(a), fact_moment(b));
    order = order ?: ORDER(a->kind, b->kind);
    order = order ?: text_order(a->cited.source, b->cited.source);
    order = order ?: ORDER(a->cited.record, b->cited.record);
    order = order ?: ORDER(a->signal, b->signal);
    return order ?: ORDER(a->id, b->id);
}

enum store_status partition_load(struct store *store, const char *name, struct arena *arena,
                                 struct partition *out) {
    struct store_partition stored;
    enum store_status status = store->ops->load(store, name, arena, &stored);
    if (status != STORE_OK)
        return status;
    *out = (struct partition){
        .facts = arena_alloc(arena, stored.entries.count * sizeof *out->facts),
        .change = {.partition = name, .version = stored.version, .next_due = TIME_NEVER},
        .arena = arena};
    for (size_t i = 0; i < stored.entries.count; i++) {
        const struct store_entry *entry = &stored.entries.items[i];
        struct fact *fact = &out->facts[out->count];
        size_t size = entry->bytes.left;
        enum parse_status parsed =
            fact_decode(cursor_of(arena_copy(arena, entry->bytes.at, size), size), fact);
        fact->id = entry->id;
        fact->revision = entry->revision;
        out->count += parsed == PARSE_OK;
        if (parsed == PARSE_BAD)
            partition_remove(out, entry->id);
    }
    qsort(out->facts, out->count, sizeof *out->facts, by_moment);
    return STORE_OK;
}

void partition_release(struct partition *partition) {
    json_decref(partition->messages);
    for (size_t i = 0; i < partition->change.document_count; i++)
        json_decref((json_t *)partition->documents[i].record);
}

enum store_status partition_commit(struct store *store, struct partition *partition) {
    struct store_commit *change = &partition->change;
    change->removals = partition->removals;
    change->archivals = partition->archivals;
    change->documents = partition->documents;
    change->sightings = partition->sightings;
    change->messages = partition->messages;
    enum store_status status = store->ops->commit(store, change);
    partition_release(partition);
    return status;
}

void partition_put(struct partition *partition, const char *name, const struct fact *fact,
                   nanos due, bool announce) {
    struct buffer bytes = {0};
    fact_encode(fact, &bytes);
    struct store_entry entry = {
        .partition = arena_strdup(partition->arena, name),
        .id = fact->id,
        .revision = fact->revision,
        .bytes = cursor_of(arena_copy(partition->arena, bytes.data, bytes.size), bytes.size),
        .due = due,
        .announce = announce};
    ARENA_PUSH(partition->arena, partition->change.puts.items, partition->change.puts.count, entry);
    buffer_free(&bytes);
}

void partition_remove(struct partition *partition, uint64_t id) {
    ARENA_PUSH(partition->arena, partition->removals, partition->change.removal_count, id);
}

void partition_archive(struct partition *partition, uint64_t id) {
    ARENA_PUSH(partition->arena, partition->archivals, partition->change.archival_count, id);
}

void partition_send(struct partition *partition, json_t *record) {
    if (!partition->messages)
        partition->messages = json_array();
    json_array_append_new(partition->messages, record);
}

void partition_document(struct partition *partition, const char *type, const char *id,
                        json_t *record) {
    ARENA_PUSH(partition->arena, partition->documents, partition->change.document_count,
               (struct store_document){type, arena_strdup(partition->arena, id), record});
}

void partition_sight(struct partition *partition, struct store_sighting sighting) {
    ARENA_PUSH(partition->arena, partition->sightings, partition->change.sighting_count, sighting);
}

void partition_wake(struct partition *partition, nanos due) {
    partition->change.next_due = MIN(partition->change.next_due, due);
}

void partition_wake_lazily(struct partition *partition, const struct occasion *occasion,
                           nanos due) {
    partition_wake(partition, MAX(due, occasion->now + HOUR));
}
