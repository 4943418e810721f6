#include "sensor/engine/alerts/update.h"

#include "sensor/engine/alerts/corrections.h"
#include "sensor/engine/alerts/loss.h"
#include "sensor/engine/alerts/prevalence.h"
#include "sensor/engine/alerts/render.h"

/* Making a record costs more than all else that a fact does. So once a session has this much
 * evidence, a change to nothing but its totals is written once in each period of this length. */
enum { LONG_SESSION = 32 };
#define TOTALS_EVERY (3 * MINUTE)

struct update {
    struct ledger *ledger;
    struct ledger_entry *entry;
    const struct evaluation *evaluation;
    const struct host_model *host;
    const struct session *session;
    struct key_facts key_facts;
};

static uint64_t hash_judgement(uint64_t hash, const struct judgement *judgement) {
    const uint64_t parts[] = {judgement->stage, judgement->verdict, judgement->route,
                              judgement->severity, judgement->novelty};
    hash = hash_bytes(hash, parts, sizeof parts);
    hash = hash_text(hash, judgement->approval ? judgement->approval->id : NULL);
    return hash_text(hash, judgement->nearest ? judgement->nearest->id : NULL);
}

static bool is_complete(const struct update *update) {
    const struct evaluation *evaluation = update->evaluation;
    return evaluation->now >=
           (evaluation->last ? update->session->end : session_complete_at(update->session));
}

static uint64_t digest_of_judgement(const struct update *update) {
    const struct session *session = update->session;
    unsigned phase = (unsigned)(session->end <= update->evaluation->now) + is_complete(update);
    uint64_t hash = hash_bytes(phase, update->key_facts.ids,
                               update->key_facts.count * sizeof *update->key_facts.ids);
    for (size_t i = 0; i < session->alert_count; i++)
        hash = hash_judgement(hash, &session->alerts[i]);
    hash = hash_text(hash_text(hash, session->user), update->host->is.name);
    return hash_judgement(hash, &session->final);
}

static uint64_t hash_linked(uint64_t hash, const struct linked_fact *linked) {
    const uint64_t parts[] = {linked->fact->id,
                              linked->fact->revision,
                              linked->flags,
                              linked_actor(linked)->id,
                              linked_actor(linked)->revision,
                              linked->command ? linked->command->fact->id : 0};
    return hash_bytes(hash, parts, sizeof parts);
}

static uint64_t digest_of_inputs(const struct update *update) {
    const struct session *session = update->session;
    const uint64_t parts[] = {(uint64_t)session->last, (uint64_t)session->end,
                              update->host->is.ambiguous};
    uint64_t hash = hash_text(hash_bytes(0, parts, sizeof parts),
                              rules_version(update->evaluation->policy->rules));
    for (size_t i = 0; i < session->evidence_count; i++)
        hash = hash_linked(hash + signal_hash(session->evidence[i].signal),
                           session->evidence[i].linked);
    for (size_t i = 0; i < update->host->context_count; i++)
        hash = hash_linked(hash, update->host->context[i]);
    return hash;
}

/* Each session's periods begin at a time of its own. Otherwise a fleet whose backlog was read at
 * once would go on writing all its records in the same few seconds, and hold up alerts. */
static nanos totals_period(const struct session *session, nanos time) {
    return (time + (nanos)(hash_text(0, session->id) % TOTALS_EVERY)) / TOTALS_EVERY;
}

static bool totals_can_wait(const struct update *update) {
    const struct evaluation *evaluation = update->evaluation;
    const struct session *session = update->session;
    uint64_t count = 0;
    for (size_t i = 0; i < session->evidence_count; i++)
        count += 1 + session->evidence[i].linked->fact->folded.count;
    return count > LONG_SESSION && session->end > evaluation->now && !evaluation->last &&
           totals_period(session, evaluation->now) ==
               totals_period(session, update->entry->note->written);
}

static enum store_status add_prevalence(const struct update *update, nanos at, json_t *record) {
    const struct session *session = update->session;
    if (!session->root.agent)
        return STORE_OK;
    struct prevalence prevalence;
    struct store *store = update->ledger->partition->store;
    enum store_status status =
        store->ops->prevalence(store, session->root.agent, update->host->is.id, at, &prevalence);
    if (status == STORE_OK)
        record_set(record, "prevalence",
                   prevalence_json(prevalence.hosts, MIN(prevalence.first_seen, session->start)));
    return status;
}

static bool is_news(const json_t *state, const struct judgement *alert, const char *id) {
    return !sent_reaches(state, alert) || (alert->novelty && !record_lists(state, "alerts", id));
}

/* Each alert raises `revision`, even where an approval has taken earlier ones away. That is what
 * reopens a closed case. */
static enum store_status send_alerts(const struct update *update, json_t *state,
                                     uint64_t *revision) {
    const struct session *session = update->session;
    enum store_status status = STORE_OK;
    for (size_t i = 0; i < session->alert_count && status == STORE_OK; i++) {
        char id[ID_SIZE];
        if (!is_news(state, &session->alerts[i], alert_id(session, i, id)))
            continue;
        json_t *alert = render_alert(update->evaluation, update->host, session, i);
        *revision = MAX(*revision + 1, i + 1);
        record_set_count(alert, "revision", *revision);
        /* It rises again after a correction, and a sink would take the old id for a retry. */
        if (record_lists(state, "alerts", id)) {
            char again[ID_SIZE];
            id_make(again, "%s\n%lld", id, (long long)record_number(state, "corrections"));
            record_set(alert, "id", json_text(again));
        }
        partition_send(update->ledger->partition, alert);
        status = add_prevalence(update, session->alerts[i].time, alert);
        if (!json_object_get(state, "alerts"))
            record_set(state, "alerts", json_array());
        json_array_append_new(json_object_get(state, "alerts"), json_string(id));
        sent_note(state, alert);
    }
    *revision = MAX(*revision, session->alert_count);
    return status;
}

static void remember(json_t *state, const json_t *record, const struct session *session) {
    json_t *outline = json_copy((json_t *)record);
    json_object_del(outline, "evidence");
    record_set(outline, "changed_files", json_array());
    record_set(state, "record", outline);
    record_set(state, "anchors", anchors_of(session));
}

void update_sighting(struct partition *partition, const struct host_model *host,
                     const struct session *session) {
    if (session->root.agent)
        partition_sight(partition,
                        (struct store_sighting){session->root.agent, host->is.id, session->start,
                                                MIN(session->last, partition->evaluation->now)});
}

/* Sends corrections and alerts, and finishes the record. */
static enum store_status send_changes(const struct update *update, json_t *record) {
    json_t *state = ledger_state(update->entry);
    uint64_t revision = (uint64_t)record_number(json_object_get(state, "record"), "revision");
    enum store_status status =
        loss_make_up(update->ledger, update->entry, update->key_facts, record);
    if (!loss_has_struck(update->ledger, state))
        correct_if_lowered(update->ledger, state, record, update->session);
    status = status ?: send_alerts(update, state, &revision);
    record_set_count(record, "revision", revision);
    return status;
}

static enum store_status write_record(const struct update *update, struct ledger_note note) {
    const struct evaluation *evaluation = update->evaluation;
    const struct session *session = update->session;
    struct ledger_entry *entry = update->entry;
    struct partition *partition = update->ledger->partition;
    json_t *record = render_session(evaluation, update->host, session);
    enum store_status status = send_changes(update, record);
    note.digest = ledger_digest(update->ledger, record);
    note.flags = is_complete(update) ? LEDGER_ENDED : 0;
    bool changed = !entry->note || entry->note->digest != note.digest;
    bool final = note.flags && (changed || !ledger_has_flag(entry, LEDGER_ENDED));
    if (changed || final) {
        status = status ?: add_prevalence(update, MAX(evaluation->now, session->last), record);
        partition_document(partition, "session", session->id, json_incref(record));
        update_sighting(partition, update->host, session);
        remember(ledger_state(entry), record, session);
    }
    if (final)
        partition_send(partition, json_incref(record));
    json_decref(record);
    ledger_write(update->ledger, entry, note);
    return status;
}

enum store_status update_session(struct ledger *ledger, struct ledger_entry *entry,
                                 const struct host_model *host, const struct session *session) {
    struct partition *partition = ledger->partition;
    struct update update = {ledger, entry,   partition->evaluation,
                            host,   session, key_facts_of(session, partition->arena)};
    struct ledger_note note = {.judgement = digest_of_judgement(&update),
                               .inputs = digest_of_inputs(&update)};
    if (!is_complete(&update))
        partition_wake(partition, session->end > update.evaluation->now
                                      ? session->end
                                      : session_complete_at(session));
    if (!entry->note || entry->note->judgement != note.judgement)
        return write_record(&update, note);
    if (entry->note->inputs == note.inputs)
        return STORE_OK;
    if (!totals_can_wait(&update))
        return write_record(&update, note);
    partition_wake(partition, entry->note->written + TOTALS_AT_LATEST);
    return STORE_OK;
}
