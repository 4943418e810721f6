#include "sensor/store/memory.h"

#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/base/table.h"
#include "sensor/store/deadlines.h"

enum { NODE_OVERHEAD = 112, PARTITION_OVERHEAD = 256 };

struct entry {
    uint64_t revision;
    uint8_t *bytes;
    size_t size;
};

struct partition {
    struct table entries, blocks; /* both of struct entry */
    uint64_t version;
    struct deadline due;
};

struct document {
    char *text;
    nanos expires;
};

struct sighting {
    nanos first, last;
};

struct memory_store {
    struct store store;
    size_t bytes;
    nanos lookback, now; /* `now` is the latest time that `due` was asked about */
    nanos last_expiry;
    uint64_t version, document_changes;
    struct table partitions;
    struct deadlines deadlines;
    struct table documents; /* "TYPE ID" */
    struct table agents;    /* a table of sightings by host for each */
    struct arena news_arena;
    struct store_entries news;
    json_t *outbox;
    json_t *approvals; /* by id */
    bool approvals_changed;
};

static struct memory_store *self(const struct store *store) {
    return (struct memory_store *)store;
}

static void remove_entry(struct memory_store *memory, struct table *table, struct entry *entry) {
    memory->bytes -= entry->size + NODE_OVERHEAD;
    free(entry->bytes);
    table_remove(table, entry);
}

static void remove_all(struct memory_store *memory, struct table *table) {
    TABLE_EACH(struct entry, entry, table)
        remove_entry(memory, table, entry);
    table_free(table);
}

static void remove_partition(struct memory_store *memory, struct partition *partition) {
    remove_all(memory, &partition->entries);
    remove_all(memory, &partition->blocks);
    deadlines_remove(&memory->deadlines, &partition->due);
    table_remove(&memory->partitions, partition);
    memory->bytes -= PARTITION_OVERHEAD;
}

static void remove_document(struct memory_store *memory, struct document *document) {
    memory->bytes -= strlen(document->text) + NODE_OVERHEAD;
    free(document->text);
    memory->document_changes++;
    table_remove(&memory->documents, document);
}

static void announce(struct memory_store *memory, const struct store_entry *given) {
    struct store_entry copy = *given;
    copy.partition = arena_strdup(&memory->news_arena, given->partition);
    copy.bytes.at = arena_copy(&memory->news_arena, given->bytes.at, given->bytes.left);
    ARENA_PUSH(&memory->news_arena, memory->news.items, memory->news.count, copy);
}

/* `given` may point into the old bytes. */
static void replace_bytes(struct memory_store *memory, struct entry *entry, struct cursor given) {
    uint8_t *bytes = must_alloc(given.left);
    if (given.left)
        memcpy(bytes, given.at, given.left);
    memory->bytes += given.left - entry->size;
    free(entry->bytes);
    entry->bytes = bytes;
    entry->size = given.left;
}

static void put_block(struct memory_store *memory, struct partition *partition,
                      struct store_block given) {
    bool added;
    struct entry *block =
        table_get(&partition->blocks, &given.id, sizeof given.id, sizeof *block, &added);
    memory->bytes += added ? NODE_OVERHEAD : 0;
    if (given.bytes.left)
        replace_bytes(memory, block, given.bytes);
    else
        remove_entry(memory, &partition->blocks, block);
}

static void put(struct memory_store *memory, const struct store_entry *given, bool forced) {
    bool added;
    struct partition *partition = table_get(&memory->partitions, given->partition,
                                            strlen(given->partition), sizeof *partition, &added);
    if (added) {
        deadlines_add(&memory->deadlines, &partition->due, table_key(partition));
        memory->bytes += PARTITION_OVERHEAD;
    }
    struct entry *entry =
        table_get(&partition->entries, &given->id, sizeof given->id, sizeof *entry, &added);
    if (!added && !forced && entry->revision >= given->revision)
        return;
    if (given->announce)
        announce(memory, given);
    memory->bytes += added ? NODE_OVERHEAD : 0;
    entry->revision = given->revision;
    replace_bytes(memory, entry, given->bytes);
    partition->version = ++memory->version;
    deadlines_move(&memory->deadlines, &partition->due, MIN(partition->due.time, given->due));
}

static enum store_status append(struct store *store, struct store_entries entries) {
    for (size_t i = 0; i < entries.count; i++)
        put(self(store), &entries.items[i], false);
    return STORE_OK;
}

static void expire(struct memory_store *memory) {
    nanos horizon = memory->now - memory->lookback;
    memory->last_expiry = memory->now;
    TABLE_EACH(struct document, document, &memory->documents)
        if (document->expires < memory->now)
            remove_document(memory, document);
    TABLE_EACH(struct table, sightings, &memory->agents)
        TABLE_EACH(struct sighting, sighting, sightings)
            if (sighting->last < horizon)
                table_remove(sightings, sighting);
}

static enum store_status due(struct store *store, const char *prefix, nanos now, size_t limit,
                             struct arena *arena, const char ***names, size_t *count) {
    struct memory_store *memory = self(store);
    if (now < TIME_MAX)
        memory->now = MAX(memory->now, now);
    if (memory->now - memory->last_expiry > HOUR)
        expire(memory);
    *count = MIN(deadlines_passed(&memory->deadlines, prefix, now, arena, names), limit);
    for (size_t i = 0; i < *count; i++)
        (*names)[i] = arena_strdup(arena, (*names)[i]);
    return STORE_OK;
}

static enum store_status load(struct store *store, const char *name, struct arena *arena,
                              struct store_partition *out) {
    const struct partition *partition = table_find(&self(store)->partitions, name, strlen(name));
    *out = (struct store_partition){0};
    if (!partition)
        return STORE_OK;
    out->version = partition->version;
    out->entries.items = arena_alloc(arena, partition->entries.count * sizeof(struct store_entry));
    TABLE_EACH(struct entry, entry, &partition->entries) {
        struct store_entry *item = &out->entries.items[out->entries.count++];
        *item = (struct store_entry){.partition = name,
                                     .revision = entry->revision,
                                     .bytes = cursor_of(entry->bytes, entry->size)};
        memcpy(&item->id, table_key(entry), sizeof item->id);
    }
    return STORE_OK;
}

static enum store_status load_block(struct store *store, const char *name, uint64_t id,
                                    struct arena *arena, struct cursor *out) {
    const struct partition *partition = table_find(&self(store)->partitions, name, strlen(name));
    const struct entry *block = partition ? table_find(&partition->blocks, &id, sizeof id) : NULL;
    *out = block ? cursor_of(arena_copy(arena, block->bytes, block->size), block->size)
                 : (struct cursor){0};
    return STORE_OK;
}

static void put_document(struct memory_store *memory, const struct store_document *given) {
    struct buffer key = {0}, text = {0};
    buffer_printf(&key, "%s %s", given->type, given->id);
    struct document *document = table_find(&memory->documents, key.data, key.size);
    if (document)
        remove_document(memory, document);
    if (given->record) {
        record_dump(given->record, &text);
        document = table_get(&memory->documents, key.data, key.size, sizeof *document, NULL);
        *document = (struct document){must_strdup(text.data),
                                      memory->now + (given->lifetime ?: memory->lookback)};
        memory->bytes += text.size + NODE_OVERHEAD;
        memory->document_changes++;
    }
    buffer_free(&key);
    buffer_free(&text);
}

static void put_sighting(struct memory_store *memory, const struct store_sighting *given) {
    struct table *sightings =
        table_get(&memory->agents, given->agent, strlen(given->agent), sizeof *sightings, NULL);
    bool added;
    struct sighting *sighting =
        table_get(sightings, given->host_id, strlen(given->host_id), sizeof *sighting, &added);
    sighting->first = added ? given->first : MIN(sighting->first, given->first);
    sighting->last = MAX(sighting->last, given->last);
}

static void remove_ids(struct memory_store *memory, struct partition *partition,
                       const uint64_t *ids, size_t count) {
    for (size_t i = 0; i < count; i++) {
        struct entry *entry = table_find(&partition->entries, &ids[i], sizeof ids[i]);
        if (entry)
            remove_entry(memory, &partition->entries, entry);
    }
}

static enum store_status commit(struct store *store, const struct store_commit *change) {
    struct memory_store *memory = self(store);
    size_t length = strlen(change->partition);
    struct partition *partition = table_find(&memory->partitions, change->partition, length);
    if ((partition ? partition->version : 0) != change->version)
        return STORE_CONFLICT;
    for (size_t i = 0; i < change->document_count; i++)
        put_document(memory, &change->documents[i]);
    for (size_t i = 0; i < change->sighting_count; i++)
        put_sighting(memory, &change->sightings[i]);
    if (change->messages)
        json_array_extend(memory->outbox, (json_t *)change->messages);
    for (size_t i = 0; i < change->puts.count; i++)
        put(memory, &change->puts.items[i],
            text_equal(change->puts.items[i].partition, change->partition));
    partition = table_find(&memory->partitions, change->partition, length);
    if (partition) {
        for (size_t i = 0; i < change->block_count; i++)
            put_block(memory, partition, change->blocks[i]);
        remove_ids(memory, partition, change->removals, change->removal_count);
        partition->version = ++memory->version;
        deadlines_move(&memory->deadlines, &partition->due, change->next_due);
        if (partition->entries.count == 0)
            remove_partition(memory, partition);
    }
    return STORE_OK;
}

static enum store_status news(struct store *store, struct arena *arena, struct store_entries *out) {
    struct memory_store *memory = self(store);
    *out = (struct store_entries){0};
    for (size_t i = 0; i < memory->news.count; i++) {
        struct store_entry entry = memory->news.items[i];
        entry.partition = arena_strdup(arena, entry.partition);
        entry.bytes.at = arena_copy(arena, entry.bytes.at, entry.bytes.left);
        ARENA_PUSH(arena, out->items, out->count, entry);
    }
    memory->news = (struct store_entries){0};
    arena_reset(&memory->news_arena);
    return STORE_OK;
}

static enum store_status prevalence(struct store *store, const char *agent, const char *host_id,
                                    nanos at, struct prevalence *out) {
    *out = (struct prevalence){.hosts = 1, .first_seen = at};
    const struct table *sightings = table_find(&self(store)->agents, agent, strlen(agent));
    if (!sightings)
        return STORE_OK;
    TABLE_EACH(struct sighting, sighting, sightings) {
        if (sighting->first > at)
            continue;
        out->hosts += !text_equal(table_key(sighting), host_id);
        out->first_seen = MIN(out->first_seen, sighting->first);
    }
    return STORE_OK;
}

static enum store_status approvals(struct store *store, json_t **out) {
    struct memory_store *memory = self(store);
    *out = memory->approvals_changed ? json_array() : NULL;
    for (void *at = json_object_iter(memory->approvals); *out && at;
         at = json_object_iter_next(memory->approvals, at))
        json_array_append(*out, json_object_iter_value(at));
    memory->approvals_changed = false;
    return STORE_OK;
}

static enum store_status drain(struct store *store, record_fn *deliver, bool (*sync)(void *context),
                               void *context) {
    struct memory_store *memory = self(store);
    size_t count = json_array_size(memory->outbox), delivered = 0;
    while (delivered < count && deliver(context, json_array_get(memory->outbox, delivered)))
        delivered++;
    if (delivered == 0 || (sync && !sync(context)))
        return STORE_OK;
    json_t *rest = json_array();
    for (size_t i = delivered; i < count; i++)
        json_array_append(rest, json_array_get(memory->outbox, i));
    json_decref(memory->outbox);
    memory->outbox = rest;
    return STORE_OK;
}

static enum store_status documents(struct store *store, const char *type, const char *id_start,
                                   record_fn *each, void *context) {
    bool going = true;
    TABLE_EACH(struct document, document, &self(store)->documents) {
        const char *key = table_key(document);
        if (!going || !text_starts(key, type) || key[strlen(type)] != ' ' ||
            !text_starts(key + strlen(type) + 1, id_start))
            continue;
        json_t *record = json_loads(document->text, 0, NULL);
        going = each(context, record);
        json_decref(record);
    }
    return STORE_OK;
}

static enum store_status get_document(struct store *store, const char *type, const char *id,
                                      json_t **out) {
    struct buffer key = {0};
    buffer_printf(&key, "%s %s", type, id);
    const struct document *document = table_find(&self(store)->documents, key.data, key.size);
    *out = document ? json_loads(document->text, 0, NULL) : NULL;
    buffer_free(&key);
    return STORE_OK;
}

/* No list of changes is kept, so any change makes a cursor too old. */
static enum store_status changes(struct store *store, uint64_t *cursor, store_change_fn *each,
                                 void *context) {
    (void)each, (void)context;
    bool current = *cursor == self(store)->document_changes;
    *cursor = self(store)->document_changes;
    return current ? STORE_OK : STORE_CONFLICT;
}

static enum store_status each_entry(struct store *store, store_entry_fn *each, void *context) {
    struct arena arena = {0};
    TABLE_EACH(struct partition, partition, &self(store)->partitions) {
        struct store_partition loaded;
        load(store, table_key(partition), &arena, &loaded);
        for (size_t i = 0; i < loaded.entries.count; i++)
            each(context, &loaded.entries.items[i]);
        arena_reset(&arena);
    }
    arena_free(&arena);
    return STORE_OK;
}

/* A message's ticket is its id. */
static enum store_status decide(struct store *store, const struct store_decision *decision,
                                json_t *tickets) {
    struct memory_store *memory = self(store);
    if (decision->approval_id && decision->approval)
        record_set(memory->approvals, decision->approval_id, json_deep_copy(decision->approval));
    else if (decision->approval_id)
        json_object_del(memory->approvals, decision->approval_id);
    memory->approvals_changed |= decision->approval_id != NULL;
    for (size_t i = 0; i < decision->document_count; i++)
        put_document(memory, &decision->documents[i]);
    for (size_t i = 0; i < json_array_size(decision->messages); i++) {
        json_t *message = json_array_get(decision->messages, i);
        json_array_append(memory->outbox, message);
        json_array_append(tickets, json_object_get(message, "id"));
    }
    for (size_t i = 0; i < decision->wake.count; i++) {
        const char *name = decision->wake.items[i];
        struct partition *partition = table_find(&memory->partitions, name, strlen(name));
        if (!partition)
            continue;
        partition->version = ++memory->version;
        deadlines_move(&memory->deadlines, &partition->due, MIN(partition->due.time, memory->now));
    }
    return STORE_OK;
}

static size_t place_in_outbox(const json_t *outbox, const char *ticket) {
    size_t place = 0;
    while (place < json_array_size(outbox) &&
           !text_equal(record_text(json_array_get(outbox, place), "id"), ticket))
        place++;
    return place;
}

static enum store_status peek(struct store *store, const char *ticket, json_t **out) {
    json_t *outbox = self(store)->outbox;
    *out = json_incref(json_array_get(outbox, place_in_outbox(outbox, ticket)));
    return STORE_OK;
}

static enum store_status withdraw(struct store *store, const char *ticket) {
    json_t *outbox = self(store)->outbox;
    json_array_remove(outbox, place_in_outbox(outbox, ticket));
    return STORE_OK;
}

static enum store_status check(struct store *store) {
    (void)store;
    return STORE_OK;
}

static enum store_status flush(struct store *store, bool durable) {
    (void)store, (void)durable;
    return STORE_OK;
}

static struct store_stats stats(const struct store *store) {
    return (struct store_stats){.bytes = self(store)->bytes};
}

static const char *last_error(const struct store *store) {
    (void)store;
    return "";
}

static void release(struct store *store) {
    struct memory_store *memory = self(store);
    TABLE_EACH(struct document, document, &memory->documents)
        remove_document(memory, document);
    TABLE_EACH(struct partition, partition, &memory->partitions)
        remove_partition(memory, partition);
    TABLE_EACH(struct table, sightings, &memory->agents)
        table_free(sightings);
    table_free(&memory->agents);
    table_free(&memory->partitions);
    table_free(&memory->documents);
    deadlines_free(&memory->deadlines);
    arena_free(&memory->news_arena);
    json_decref(memory->outbox);
    json_decref(memory->approvals);
    free(memory);
}

struct store *memory_store_new(nanos lookback) {
    static const struct store_ops ops = {.check = check,
                                         .append = append,
                                         .due = due,
                                         .load = load,
                                         .load_block = load_block,
                                         .commit = commit,
                                         .flush = flush,
                                         .news = news,
                                         .prevalence = prevalence,
                                         .approvals = approvals,
                                         .drain = drain,
                                         .entries = each_entry,
                                         .documents = documents,
                                         .document = get_document,
                                         .changes = changes,
                                         .decide = decide,
                                         .peek = peek,
                                         .withdraw = withdraw,
                                         .stats = stats,
                                         .last_error = last_error,
                                         .free = release};
    struct memory_store *store = must_alloc(sizeof *store);
    *store = (struct memory_store){.store = {&ops, "memory"},
                                   .lookback = lookback,
                                   .outbox = json_array(),
                                   .approvals = json_object(),
                                   .document_changes = 1};
    return &store->store;
}
