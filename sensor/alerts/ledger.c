#include "sensor/alerts/ledger.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ANCHORS_AT_EACH_END = 4 };

struct ledger_entry *ledger_get(struct ledger *ledger, const char *id) {
    struct ledger_entry *entry = table_get(&ledger->entries, id, strlen(id), sizeof *entry, NULL);
    entry->id = table_key(entry);
    return entry;
}

void ledger_open(struct ledger *ledger, const struct partition *partition) {
    *ledger = (struct ledger){0};
    for (size_t i = 0; i < partition->count; i++)
        if (partition->facts[i].kind == FACT_SENT && partition->facts[i].object)
            ledger_get(ledger, partition->facts[i].object)->note = &partition->facts[i];
}

void ledger_close(struct ledger *ledger) {
    TABLE_EACH(struct ledger_entry, entry, &ledger->entries)
        json_decref(entry->state);
    table_free(&ledger->entries);
}

json_t *ledger_state(struct ledger_entry *entry) {
    if (!entry->state && entry->note && entry->note->what)
        entry->state = json_loads(entry->note->what, 0, NULL);
    if (!entry->state)
        entry->state = json_object();
    return entry->state;
}

static void put_note(struct partition *partition, const struct occasion *occasion, const char *id,
                     struct fact note) {
    note.id = hash_text(FACT_SENT, id);
    note.revision = 1;
    note.kind = FACT_SENT;
    note.object = id;
    note.received = occasion->now;
    partition_put(partition, partition->change.partition, &note, TIME_NEVER, false);
}

static const char *dump_state(const struct occasion *occasion, struct ledger_entry *entry) {
    buffer_truncate(occasion->scratch, 0);
    record_dump(ledger_state(entry), occasion->scratch);
    return occasion->scratch->data;
}

void ledger_write(struct partition *partition, const struct occasion *occasion,
                  struct ledger_entry *entry, uint64_t digest) {
    put_note(partition, occasion, entry->id,
             (struct fact){.what = dump_state(occasion, entry), .digest = digest});
}

void ledger_supersede(struct partition *partition, const struct occasion *occasion,
                      struct ledger_entry *entry) {
    json_object_del(ledger_state(entry), "sent");
    put_note(partition, occasion, entry->id,
             (struct fact){.flags = FACT_SUPERSEDED, .what = dump_state(occasion, entry)});
}

void ledger_seal(struct partition *partition, const struct occasion *occasion,
                 const struct ledger_entry *entry) {
    put_note(partition, occasion, entry->id, (struct fact){.flags = FACT_SEALED});
}

json_t *anchors_of(const struct session *session) {
    json_t *anchors = json_array();
    for (size_t i = 0; i < session->mark_count; i++)
        if (i < ANCHORS_AT_EACH_END || session->mark_count - i <= ANCHORS_AT_EACH_END)
            json_array_append_new(anchors,
                                  json_sprintf("%" PRIx64, session->marks[i].clue->fact->id));
    return anchors;
}

bool anchors_hold(const json_t *anchors, uint64_t fact_id) {
    for (size_t i = 0; i < json_array_size(anchors); i++) {
        const char *text = json_string_value(json_array_get(anchors, i));
        if (text && strtoull(text, NULL, 16) == fact_id)
            return true;
    }
    return false;
}

static const struct session *session_with(const struct host_model *host, const struct clue *clue) {
    while (clue->merged_into && clue->merged_into != clue)
        clue = clue->merged_into;
    for (size_t i = 0; i < host->session_count; i++) {
        const struct session *session = host->sessions[i];
        for (size_t j = 0; session->reported && j < session->mark_count; j++)
            if (session->marks[j].clue == clue)
                return session;
        for (size_t j = 0; session->reported && j < session->support_count; j++)
            if (session->supports[j] == clue)
                return session;
    }
    return NULL;
}

const struct session *anchors_find(const json_t *anchors, const struct host_models *hosts,
                                   const struct host_model **host) {
    for (size_t i = 0; i < hosts->count; i++) {
        *host = &hosts->items[i];
        for (size_t j = 0; j < (*host)->clue_count; j++) {
            const struct clue *clue = &(*host)->clues[j];
            const struct session *session =
                anchors_hold(anchors, clue->fact->id) ? session_with(*host, clue) : NULL;
            if (session)
                return session;
        }
    }
    return NULL;
}
