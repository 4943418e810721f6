#include "sensor/engine/correlate/partition.h"

#include <stdlib.h>

#include "parsers/base/text.h"
#include "sensor/facts/stored.h"

static const uint64_t pack_id = NOTE_PACK;

static int by_moment(const void *left, const void *right) {
    const struct fact *a = (*(struct partition_entry *const *)left)->fact,
                      *b = (*(struct partition_entry *const *)right)->fact;
    int order = ORDER(fact_moment(a), fact_moment(b));
    order = order ?: ORDER(a->kind, b->kind);
    order = order ?: text_order(a->cited.source, b->cited.source);
    order = order ?: ORDER(a->cited.record, b->cited.record);
    order = order ?: signal_order(fact_deed(a).signal, fact_deed(b).signal);
    return order ?: ORDER(a->id, b->id);
}

static int by_id(const void *left, const void *right) {
    return ORDER(((const struct ledger_note *)left)->id, ((const struct ledger_note *)right)->id);
}

static struct cursor copy_bytes(struct partition *partition, struct cursor bytes) {
    return cursor_of(arena_copy(partition->arena, bytes.at, bytes.left), bytes.left);
}

static struct cursor copy_scratch(struct partition *partition) {
    const struct buffer *scratch = partition->evaluation->scratch;
    return copy_bytes(partition, cursor_of(scratch->data, scratch->size));
}

static struct buffer *empty_scratch(const struct partition *partition) {
    buffer_truncate(partition->evaluation->scratch, 0);
    return partition->evaluation->scratch;
}

struct partition_entry *partition_find(const struct partition *partition, uint64_t id) {
    struct partition_entry *entry = table_find(&partition->entries, &id, sizeof id);
    return entry && !entry->removed ? entry : NULL;
}

static struct partition_entry *entry_at(struct partition *partition, uint64_t id) {
    struct partition_entry *entry =
        table_get(&partition->entries, &id, sizeof id, sizeof *entry, NULL);
    entry->id = id;
    return entry;
}

/* Gives NULL for a note, and for whatever cannot be read. */
static struct fact *decode_fact(struct partition *partition, const struct packed_entry *from,
                                enum parse_status *status) {
    unsigned kind = stored_kind(from->bytes);
    *status = PARSE_OK;
    if (kind == NOTE_ROUTE || kind == NOTE_LEDGER)
        return NULL;
    struct fact *fact = arena_alloc(partition->arena, sizeof *fact);
    *status = fact_decode(from->bytes, fact);
    fact->id = from->id;
    fact->revision = from->revision;
    return *status == PARSE_OK ? fact : NULL;
}

/* Folded totals belong to the fact's id, so they pass from one revision to the next. */
static struct fact *newer_of(struct fact *older, struct fact *newer) {
    struct fact *fact = newer->revision > older->revision ? newer : older;
    fact->folded = older->folded;
    fact->received = MAX(fact->received, older->received);
    return fact;
}

void partition_restore(struct partition *partition, const struct packed_entry *from) {
    enum parse_status status;
    struct fact *fact = decode_fact(partition, from, &status);
    if (status == PARSE_BAD)
        return;
    struct partition_entry *entry = entry_at(partition, from->id);
    if (fact)
        entry->fact = entry->fact ? newer_of(fact, entry->fact) : fact;
    else if (!entry->stored)
        *entry = (struct partition_entry){
            .id = from->id, .revision = from->revision, .bytes = from->bytes, .changed = true};
}

void partition_add(struct partition *partition, const struct fact *fact) {
    entry_at(partition, fact->id)->fact = arena_copy(partition->arena, fact, sizeof *fact);
    partition->repack = true;
}

static void take_pack(struct partition *partition, struct cursor bytes) {
    struct packed_entries facts;
    enum parse_status status = pack_decode(partition->evaluation->packer, bytes, partition->arena,
                                           &partition->pack, &facts);
    partition->from_future = status == PARSE_OTHER;
    if (status == PARSE_BAD) {
        partition->pack = (struct pack){0};
        partition->damaged = partition->repack = true;
    }
    for (size_t i = 0; status == PARSE_OK && i < facts.count; i++)
        partition_restore(partition, &facts.items[i]);
    TABLE_EACH(struct partition_entry, entry, &partition->entries)
        entry->packed = entry->fact;
}

static void take_entry(struct partition *partition, const struct store_entry *stored) {
    struct packed_entry from = {stored->id, stored->revision, PACKED_PLAIN,
                                copy_bytes(partition, stored->bytes)};
    struct partition_entry *entry = entry_at(partition, stored->id);
    entry->stored = true;
    enum parse_status status;
    struct fact *fact = decode_fact(partition, &from, &status);
    if (fact) {
        entry->fact = entry->fact ? newer_of(entry->fact, fact) : fact;
        entry->arrived = entry->fact == fact;
        partition->arrivals++;
    } else if (!entry->fact) {
        entry->revision = from.revision;
        entry->bytes = from.bytes;
        entry->changed = false;
        entry->removed = status == PARSE_BAD;
    }
}

enum store_status partition_load(struct store *store, const char *name,
                                 const struct evaluation *evaluation, struct partition *out) {
    struct store_partition stored;
    enum store_status status = store->ops->load(store, name, evaluation->arena, &stored);
    if (status != STORE_OK)
        return status;
    *out = (struct partition){
        .store = store,
        .evaluation = evaluation,
        .arena = evaluation->arena,
        .entries.arena = evaluation->arena,
        .routes.arena = evaluation->arena,
        .change = {.partition = name, .version = stored.version, .next_due = TIME_NEVER}};
    const struct store_entry *entries = stored.entries.items;
    for (size_t i = 0; i < stored.entries.count; i++)
        if (entries[i].id == pack_id)
            take_pack(out, copy_bytes(out, entries[i].bytes));
    for (size_t i = 0; i < stored.entries.count; i++)
        if (entries[i].id != pack_id)
            take_entry(out, &entries[i]);
    return STORE_OK;
}

static void list_note(struct partition *partition, struct partition_entry *entry) {
    unsigned kind = stored_kind(entry->bytes);
    enum parse_status status = PARSE_OTHER;
    if (kind == NOTE_ROUTE) {
        struct route_note note;
        status = route_note_decode(entry->bytes, &note);
        note.id = entry->id;
        note.revision = entry->revision;
        if (status == PARSE_OK)
            *(struct route_note *)table_get(&partition->routes, &note.id, sizeof note.id,
                                            sizeof note, NULL) = note;
    } else if (kind == NOTE_LEDGER) {
        struct ledger_note note;
        status = ledger_note_decode(entry->bytes, &note);
        note.id = entry->id;
        if (status == PARSE_OK)
            ARENA_PUSH(partition->arena, partition->ledger, partition->ledger_count, note);
    }
    entry->removed = status == PARSE_BAD;
}

void partition_sort(struct partition *partition) {
    struct partition_entry **order =
        arena_alloc(partition->arena, partition->entries.count * sizeof(struct partition_entry *));
    size_t count = 0;
    TABLE_EACH(struct partition_entry, entry, &partition->entries) {
        if (!entry->removed && entry->fact)
            order[count++] = entry;
        else if (!entry->removed)
            list_note(partition, entry);
    }
    qsort(order, count, sizeof(struct partition_entry *), by_moment);
    partition->facts = arena_alloc(partition->arena, count * sizeof *partition->facts);
    partition->count = count;
    for (size_t i = 0; i < count; i++) {
        partition->facts[i] = *order[i]->fact;
        order[i]->fact = &partition->facts[i];
    }
    if (partition->ledger_count)
        qsort(partition->ledger, partition->ledger_count, sizeof *partition->ledger, by_id);
}

struct packed_entry partition_encode(struct partition *partition,
                                     const struct partition_entry *entry) {
    if (!entry->fact)
        return (struct packed_entry){entry->id, entry->revision, PACKED_PLAIN, entry->bytes};
    fact_encode(entry->fact, empty_scratch(partition));
    return (struct packed_entry){entry->id, entry->fact->revision, PACKED_PLAIN,
                                 copy_scratch(partition)};
}

void partition_release(struct partition *partition) {
    json_decref(partition->messages);
    for (size_t i = 0; i < partition->change.document_count; i++)
        json_decref((json_t *)partition->documents[i].record);
}

static void push_entry(struct partition *partition, struct store_entries *to,
                       struct packed_entry entry) {
    ARENA_PUSH(partition->arena, to->items, to->count,
               (struct store_entry){partition->change.partition, entry.id, entry.revision,
                                    entry.bytes, .due = TIME_NEVER});
}

/* False where there is nothing left to pack. */
static bool write_pack(struct partition *partition) {
    struct packed_entries facts = {0};
    for (size_t i = 0; i < partition->count; i++) {
        const struct partition_entry *entry = partition_find(partition, partition->facts[i].id);
        if (entry)
            ARENA_PUSH(partition->arena, facts.items, facts.count,
                       partition_encode(partition, entry));
    }
    if (!facts.count && !partition->pack.block_count)
        return false;
    struct cursor bytes = pack_encode(partition->evaluation->packer, &partition->pack, facts);
    push_entry(partition, &partition->change.puts,
               (struct packed_entry){pack_id, 1, PACKED_PLAIN, bytes});
    return true;
}

enum store_status partition_commit(struct partition *partition) {
    struct store_commit *change = &partition->change;
    uint64_t *removals = NULL;
    if (partition->repack && !write_pack(partition))
        ARENA_PUSH(partition->arena, removals, change->removal_count, pack_id);
    TABLE_EACH(struct partition_entry, entry, &partition->entries) {
        if (entry->stored && (entry->removed || (entry->fact && partition->repack)))
            ARENA_PUSH(partition->arena, removals, change->removal_count, entry->id);
        else if (entry->changed && !entry->removed)
            push_entry(partition, &change->puts, partition_encode(partition, entry));
    }
    change->removals = removals;
    change->blocks = partition->blocks;
    change->documents = partition->documents;
    change->sightings = partition->sightings;
    change->messages = partition->messages;
    enum store_status status = partition->store->ops->commit(partition->store, change);
    partition_release(partition);
    return status;
}

void partition_put(struct partition *partition, const char *name, const struct fact *fact,
                   nanos due, bool announce) {
    fact_encode(fact, empty_scratch(partition));
    ARENA_PUSH(partition->arena, partition->change.puts.items, partition->change.puts.count,
               (struct store_entry){arena_strdup(partition->arena, name), fact->id, fact->revision,
                                    copy_scratch(partition), due, announce});
}

static void put_note(struct partition *partition, uint64_t id, uint64_t revision,
                     const struct buffer *bytes) {
    struct partition_entry *entry = entry_at(partition, id);
    entry->revision = revision;
    entry->bytes = copy_bytes(partition, cursor_of(bytes->data, bytes->size));
    entry->changed = true;
    entry->removed = false;
}

void partition_put_route(struct partition *partition, const struct route_note *note) {
    route_note_encode(note, empty_scratch(partition));
    put_note(partition, note->id, note->revision, partition->evaluation->scratch);
}

void partition_put_ledger(struct partition *partition, const struct ledger_note *note) {
    struct buffer bytes = {0}; /* the note's state may lie in the scratch buffer */
    ledger_note_encode(note, &bytes);
    put_note(partition, note->id, 1, &bytes);
    buffer_free(&bytes);
}

void partition_remove(struct partition *partition, uint64_t id) {
    struct partition_entry *entry = partition_find(partition, id);
    if (!entry)
        return;
    entry->removed = true;
    partition->repack |= entry->packed != NULL;
}

void partition_archive(struct partition *partition, uint64_t id) {
    const struct partition_entry *entry = partition_find(partition, id);
    if (entry && partition->evaluation->live)
        push_entry(partition, &partition->change.archive, partition_encode(partition, entry));
    partition_remove(partition, id);
}

void partition_send(struct partition *partition, json_t *record) {
    if (!partition->messages)
        partition->messages = json_array();
    json_array_append_new(partition->messages, record);
}

void partition_document(struct partition *partition, const char *type, const char *id,
                        json_t *record) {
    ARENA_PUSH(partition->arena, partition->documents, partition->change.document_count,
               (struct store_document){type, arena_strdup(partition->arena, id), record, 0});
}

void partition_sight(struct partition *partition, struct store_sighting sighting) {
    ARENA_PUSH(partition->arena, partition->sightings, partition->change.sighting_count, sighting);
}

void partition_wake(struct partition *partition, nanos due) {
    partition->change.next_due = MIN(partition->change.next_due, due);
}

void partition_wake_when_final(struct partition *partition, nanos time) {
    const struct evaluation *evaluation = partition->evaluation;
    nanos final_at = time + (evaluation->now - evaluation->horizon) + 1;
    partition_wake(partition, MAX(final_at, evaluation->now + HOUR));
}

void partition_expire_at(struct partition *partition, uint64_t id, nanos time) {
    if (time < partition->evaluation->horizon)
        partition_remove(partition, id);
    else
        partition_wake_when_final(partition, time);
}
