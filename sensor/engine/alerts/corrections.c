#include "sensor/engine/alerts/corrections.h"

#include "parsers/base/text.h"
#include "sensor/engine/alerts/loss.h"
#include "sensor/engine/alerts/render.h"
#include "sensor/engine/correlate/hosts.h"

static const char *const judgement_keys[] = {"stage", "verdict", "severity", "route"};

static void copy_keys(json_t *to, const json_t *from, const char *const *keys, size_t count) {
    for (size_t i = 0; i < count; i++)
        record_set(to, keys[i], json_incref(json_object_get(from, keys[i]) ?: json_null()));
}

void sent_note(json_t *state, const json_t *record) {
    json_t *sent = json_object();
    copy_keys(sent, record, judgement_keys, COUNT(judgement_keys));
    record_set(state, "sent", sent);
}

static int sent_stage(const json_t *state) {
    const char *name = record_text(json_object_get(state, "sent"), "stage");
    int stage = STAGE_IMPACT;
    while (stage >= 0 && !text_equal(stage_name((enum stage)stage), name))
        stage--;
    return stage;
}

static int sent_verdict(const json_t *state) {
    const char *name = record_text(json_object_get(state, "sent"), "verdict");
    int verdict = VERDICT_SUSPICIOUS;
    while (verdict >= 0 && !text_equal(verdict_name((enum verdict)verdict), name))
        verdict--;
    return verdict;
}

bool sent_reaches(const json_t *state, const struct judgement *judgement) {
    return sent_stage(state) >= (int)judgement->stage &&
           sent_verdict(state) >= (int)judgement->verdict;
}

/* `now` is the session's record, or NULL once it is superseded. */
static void correct(struct ledger *ledger, json_t *state, const json_t *now, const char *change,
                    const char *successor, const char *summary) {
    static const char *const names[] = {"session", "group", "host", "host_id", "agent"};
    const json_t *record = now ?: json_object_get(state, "record");
    int64_t number = record_number(state, "corrections") + 1;
    record_set_count(state, "corrections", (uint64_t)number);
    char id[ID_SIZE];
    id_make(id, "correction\n%s\n%s\n%lld", record_text(record, "session") ?: "", change,
            (long long)number);
    json_t *correction = record_new("correction");
    record_set(correction, "id", json_text(id));
    record_set(correction, "time", json_time(ledger->partition->evaluation->now));
    copy_keys(correction, record, names, COUNT(names));
    record_set(correction, "change", json_text(change));
    record_set(correction, "superseded_by", json_text(successor));
    record_set(correction, "summary", json_text(summary));
    copy_keys(correction, now, judgement_keys, COUNT(judgement_keys));
    json_object_set(correction, "previous", json_object_get(state, "sent"));
    partition_send(ledger->partition, correction);
}

void correct_if_lowered(struct ledger *ledger, json_t *state, const json_t *record,
                        const struct session *session) {
    /* A verdict that fell in the course of the session is no error of ours. */
    int stage = (int)session->final.stage, verdict = (int)session->final.verdict;
    for (size_t i = 0; i < session->alert_count; i++)
        verdict = MAX(verdict, (int)session->alerts[i].verdict);
    if (stage >= sent_stage(state) && verdict >= sent_verdict(state))
        return;
    correct(ledger, state, record, "lowered", NULL,
            arena_printf(ledger->partition->evaluation->arena,
                         "A later record or approval lowers this session to %s, %s. %s",
                         record_text(record, "stage"), record_text(record, "verdict"),
                         record_text(record, "summary")));
    sent_note(state, record);
}

struct succession {
    const struct session *session;
    const struct host_model *host;
    bool elsewhere; /* in another partition */
};

static enum store_status find_successor(struct ledger *ledger, const struct host_models *hosts,
                                        const json_t *anchors, struct succession *out) {
    out->session = anchors_find(anchors, hosts, &out->host);
    const struct partition *partition = ledger->partition;
    for (size_t i = 0; i < partition->count && !out->session; i++) {
        const struct fact *fact = &partition->facts[i];
        if (fact->kind != FACT_VOID || !fact->withdrawal.moved_to ||
            !anchors_hold(anchors, fact->id))
            continue;
        struct partition other;
        enum store_status status = partition_load(partition->store, fact->withdrawal.moved_to,
                                                  partition->evaluation, &other);
        if (status != STORE_OK)
            return status;
        partition_sort(&other);
        struct host_models others = model_build(&other);
        partition_release(&other);
        out->session = anchors_find(anchors, &others, &out->host);
        out->elsewhere = true;
    }
    return STORE_OK;
}

/* The old id stays resolvable. Its evidence is now its successor's. */
static void supersede(struct ledger *ledger, struct ledger_entry *entry, const char *successor) {
    json_t *record = json_copy(json_object_get(entry->state, "record"));
    record_set(record, "state", json_string("superseded"));
    record_set(record, "superseded_by", json_text(successor));
    record_set(record, "signals", json_array());
    record_set(record, "counts", json_object());
    record_set(record, "evidence", json_array());
    partition_document(ledger->partition, "session", entry->id, record);
    if (ledger_has_flag(entry, LEDGER_ENDED))
        partition_send(ledger->partition, json_incref(record));
}

static void announce_succession(struct ledger *ledger, struct ledger_entry *entry,
                                const struct succession *next) {
    json_t *state = entry->state;
    const json_t *record = json_object_get(state, "record");
    const struct session *session = next->session;
    if (!session) {
        correct(ledger, state, NULL, "withdrawn", NULL,
                "A later record shows that this session's evidence belongs to no session.");
        return;
    }
    bool moved = !text_equal(record_text(record, "host_id"), next->host->is.id);
    correct(
        ledger, state, NULL, moved ? "moved" : "merged", session->id,
        arena_printf(
            ledger->partition->evaluation->arena,
            "A later record shows that this session's evidence belongs to session %s (%s on %s).",
            session->id, session->root.agent ?: "no agent", next->host->is.name));
    /* The same agent under a better name is not news. */
    if (next->elsewhere || !text_equal(record_text(record, "agent"), session->root.agent))
        return;
    json_t *inherited = ledger_state(ledger_get(ledger, session->id));
    if (!json_object_get(inherited, "sent") && !json_object_get(inherited, "corrections"))
        json_object_set(inherited, "sent", json_object_get(state, "sent"));
}

static enum store_status retire(struct ledger *ledger, const struct host_models *hosts,
                                struct ledger_entry *entry) {
    json_t *state = ledger_state(entry);
    const json_t *record = json_object_get(state, "record");
    if (record && loss_has_struck(ledger, state)) { /* it stands as it was last published */
        partition_expire_at(ledger->partition, entry->note->id,
                            entry->note->written + lookback_of(ledger->partition->evaluation));
        return STORE_OK;
    }
    if (!record || (!json_object_get(state, "sent") && !ledger_has_flag(entry, LEDGER_ENDED))) {
        partition_document(ledger->partition, record ? "session" : "inventory", entry->id, NULL);
        partition_remove(ledger->partition, entry->note->id);
        return STORE_OK;
    }
    struct succession next = {0};
    enum store_status status =
        find_successor(ledger, hosts, json_object_get(state, "anchors"), &next);
    if (status != STORE_OK)
        return status;
    if (json_object_get(state, "sent"))
        announce_succession(ledger, entry, &next);
    supersede(ledger, entry, next.session ? next.session->id : NULL);
    ledger_supersede(ledger, entry);
    return STORE_OK;
}

enum store_status correct_vanished(struct ledger *ledger, const struct host_models *hosts) {
    TABLE_EACH(struct ledger_entry, entry, &ledger->entries) {
        if (entry->current || !entry->note ||
            ledger_has_flag(entry, LEDGER_SEALED | LEDGER_SUPERSEDED))
            continue;
        enum store_status status = retire(ledger, hosts, entry);
        if (status != STORE_OK)
            return status;
    }
    return STORE_OK;
}
