#include "sensor/engine/alerts/ledger.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ANCHORS_AT_EACH_END = 4 };

struct ledger_entry *ledger_get(struct ledger *ledger, const char *id) {
    struct ledger_entry *entry = table_get(&ledger->entries, id, strlen(id), sizeof *entry, NULL);
    entry->id = table_key(entry);
    return entry;
}

void ledger_open(struct ledger *ledger, struct partition *partition) {
    *ledger = (struct ledger){.partition = partition, .entries.arena = partition->arena};
    for (size_t i = 0; i < partition->ledger_count; i++)
        ledger_get(ledger, partition->ledger[i].subject)->note = &partition->ledger[i];
}

void ledger_close(struct ledger *ledger) {
    TABLE_EACH(struct ledger_entry, entry, &ledger->entries)
        json_decref(entry->state);
}

json_t *ledger_state(struct ledger_entry *entry) {
    if (!entry->state && entry->note && entry->note->state)
        entry->state = json_loads(entry->note->state, 0, NULL);
    if (!entry->state)
        entry->state = json_object();
    return entry->state;
}

uint64_t ledger_digest(const struct ledger *ledger, const json_t *record) {
    struct buffer *scratch = ledger->partition->evaluation->scratch;
    buffer_truncate(scratch, 0);
    record_dump(record, scratch);
    return hash_bytes(0, scratch->data, scratch->size);
}

static void put_note(struct ledger *ledger, const char *id, struct ledger_note note) {
    note.id = ledger_note_id(id);
    note.subject = id;
    note.written = ledger->partition->evaluation->now;
    partition_put_ledger(ledger->partition, &note);
}

void ledger_write(struct ledger *ledger, struct ledger_entry *entry, struct ledger_note note) {
    struct buffer *scratch = ledger->partition->evaluation->scratch;
    buffer_truncate(scratch, 0);
    record_dump(ledger_state(entry), scratch);
    note.state = scratch->data;
    put_note(ledger, entry->id, note);
}

void ledger_supersede(struct ledger *ledger, struct ledger_entry *entry) {
    json_object_del(ledger_state(entry), "sent");
    json_object_del(ledger_state(entry), "key_facts");
    ledger_write(ledger, entry, (struct ledger_note){.flags = LEDGER_SUPERSEDED});
}

void ledger_seal(struct ledger *ledger, const struct ledger_entry *entry) {
    if (ledger->partition->evaluation->live)
        partition_remove(ledger->partition, ledger_note_id(entry->id));
    else
        put_note(ledger, entry->id, (struct ledger_note){.flags = LEDGER_SEALED});
}

void ledger_expire(struct ledger *ledger) {
    TABLE_EACH(struct ledger_entry, entry, &ledger->entries)
        if (ledger_has_flag(entry, LEDGER_SEALED) ||
            (ledger_has_flag(entry, LEDGER_SUPERSEDED) && !entry->current))
            partition_expire_at(ledger->partition, entry->note->id, entry->note->written);
}

json_t *anchors_of(const struct session *session) {
    json_t *anchors = json_array();
    for (size_t i = 0; i < session->evidence_count; i++)
        if (i < ANCHORS_AT_EACH_END || session->evidence_count - i <= ANCHORS_AT_EACH_END)
            json_array_append_new(anchors,
                                  json_sprintf("%" PRIx64, session->evidence[i].linked->fact->id));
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

static const struct session *session_with(const struct host_model *host,
                                          const struct linked_fact *linked) {
    while (linked->merged_into && linked->merged_into != linked)
        linked = linked->merged_into;
    for (size_t i = 0; i < host->session_count; i++) {
        const struct session *session = host->sessions[i];
        for (size_t j = 0; session->reported && j < session->evidence_count; j++)
            if (session->evidence[j].linked == linked)
                return session;
        for (size_t j = 0; session->reported && j < session->support_count; j++)
            if (session->supports[j] == linked)
                return session;
    }
    return NULL;
}

const struct session *anchors_find(const json_t *anchors, const struct host_models *hosts,
                                   const struct host_model **host) {
    for (size_t i = 0; i < hosts->count; i++) {
        *host = &hosts->items[i];
        for (size_t j = 0; j < (*host)->fact_count; j++) {
            const struct linked_fact *linked = &(*host)->facts[j];
            const struct session *session =
                anchors_hold(anchors, linked->fact->id) ? session_with(*host, linked) : NULL;
            if (session)
                return session;
        }
    }
    return NULL;
}
