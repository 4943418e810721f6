#include "sensor/engine/alerts/loss.h"

#include <inttypes.h>
#include <stdlib.h>

#include "parsers/base/text.h"

struct key_facts key_facts_of(const struct session *session, struct arena *arena) {
    struct key_facts facts = {0};
    signal_set seen = 0;
    for (size_t i = 0; i < session->evidence_count; i++) {
        const struct evidence *piece = &session->evidence[i];
        if (!(seen & SIGNAL_BIT(piece->signal)))
            ARENA_PUSH(arena, facts.ids, facts.count, piece->linked->fact->id);
        seen |= SIGNAL_BIT(piece->signal);
    }
    for (size_t i = 0; i < session->alert_count; i++)
        ARENA_PUSH(arena, facts.ids, facts.count, session->alerts[i].cause->linked->fact->id);
    return facts;
}

static bool misses_a_key_fact(const struct ledger *ledger, const json_t *state) {
    const json_t *ids = json_object_get(state, "key_facts");
    for (size_t i = 0; i < json_array_size(ids); i++) {
        const char *id = json_string_value(json_array_get(ids, i));
        if (id && !partition_find(ledger->partition, strtoull(id, NULL, 16)))
            return true;
    }
    return false;
}

bool loss_has_struck(const struct ledger *ledger, const json_t *state) {
    return json_object_get(state, "before_loss") || misses_a_key_fact(ledger, state);
}

static void add_missing_texts(json_t *record, const json_t *before, const char *key) {
    const json_t *texts = json_object_get(before, key);
    for (size_t i = 0; i < json_array_size(texts); i++)
        if (!record_lists(record, key, json_string_value(json_array_get(texts, i))))
            json_array_append(json_object_get(record, key), json_array_get(texts, i));
}

/* Puts the evidence of each signal that the record has lost in its place by time. */
static void add_missing_evidence(json_t *record, const json_t *before) {
    json_t *items = json_object_get(record, "evidence");
    const json_t *earlier = json_object_get(before, "evidence");
    size_t place = 0;
    for (size_t i = 0; i < json_array_size(earlier); i++) {
        json_t *item = json_array_get(earlier, i);
        const char *signal = record_text(item, "signal");
        if (!signal || record_lists(record, "signals", signal))
            continue;
        while (place < json_array_size(items) &&
               record_time(json_array_get(items, place), "time") <= record_time(item, "time"))
            place++;
        json_array_insert(items, place++, item);
    }
}

static enum severity severity_of(const json_t *record) {
    enum severity severity;
    return severity_parse(record_text(record, "severity"), &severity) ? severity : SEVERITY_INFO;
}

static void merge(json_t *record, const json_t *before) {
    static const char *const judgement[] = {"stage",   "verdict", "severity", "confidence", "route",
                                            "summary", "reason",  "assets",   "approval"};
    static const char *const lists[] = {"signals", "attack", "providers"};
    bool lower = severity_of(record) < severity_of(before);
    for (size_t i = 0; i < COUNT(judgement) && lower; i++)
        json_object_set(record, judgement[i], json_object_get(before, judgement[i]));
    add_missing_evidence(record, before);
    for (size_t i = 0; i < COUNT(lists); i++)
        add_missing_texts(record, before, lists[i]);
    json_t *counts = json_object_get(record, "counts"), *count;
    const char *signal;
    json_object_foreach(json_object_get(before, "counts"), signal, count) {
        if (json_integer_value(count) > record_number(counts, signal))
            json_object_set(counts, signal, count);
    }
    if (!record_lists(record, "blind_spots", "state-evicted"))
        json_array_append_new(json_object_get(record, "blind_spots"), json_string("state-evicted"));
}

enum store_status loss_make_up(struct ledger *ledger, struct ledger_entry *entry,
                               struct key_facts key_facts, json_t *record) {
    json_t *state = ledger_state(entry), *ids = json_array(), *document = NULL;
    struct store *store = ledger->partition->store;
    enum store_status status = STORE_OK;
    if (misses_a_key_fact(ledger, state)) {
        status = store->ops->document(store, "session", entry->id, &document);
        json_object_set(state, "before_loss", document ?: json_object_get(state, "record"));
        json_decref(document);
    }
    for (size_t i = 0; i < key_facts.count; i++)
        json_array_append_new(ids, json_sprintf("%" PRIx64, key_facts.ids[i]));
    record_set(state, "key_facts", ids);
    if (json_object_get(state, "before_loss"))
        merge(record, json_object_get(state, "before_loss"));
    return status;
}
