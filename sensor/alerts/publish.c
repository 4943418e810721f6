#include "sensor/alerts/publish.h"

#include "parsers/base/text.h"
#include "sensor/alerts/prevalence.h"
#include "sensor/alerts/render.h"

enum { MAX_COUNTED_OUT_OF_SCOPE = 100000 };

static uint64_t digest_of(const json_t *record, struct buffer *scratch) {
    buffer_truncate(scratch, 0);
    record_dump(record, scratch);
    return hash_bytes(0, scratch->data, scratch->size);
}

static bool in_scope(const struct publisher *publisher, const struct host_model *host) {
    return config_in_scope(publisher->occasion->policy->config, host->is.name, host->is.id);
}

static enum store_status add_prevalence(const struct publisher *publisher,
                                        const struct host_model *host,
                                        const struct session *session, nanos at, json_t *record) {
    if (!session->root.agent)
        return STORE_OK;
    struct prevalence prevalence;
    struct store *store = publisher->store;
    enum store_status status =
        store->ops->prevalence(store, session->root.agent, host->is.id, at, &prevalence);
    if (status == STORE_OK)
        record_set(record, "prevalence",
                   prevalence_json(prevalence.hosts, MIN(prevalence.first_seen, session->start)));
    return status;
}

static bool is_news(const json_t *state, const struct session *session, size_t index,
                    const char *id) {
    if (record_lists(state, "alerts", id) && sent_reaches(state, &session->alerts[index]))
        return false;
    return session->alerts[index].novelty || !sent_reaches(state, &session->alerts[index]);
}

static enum store_status send_alerts(struct publisher *publisher, const struct host_model *host,
                                     const struct session *session, json_t *state) {
    for (size_t i = 0; i < session->alert_count; i++) {
        char id[ID_SIZE];
        if (!is_news(state, session, i, alert_id(session, i, id)))
            continue;
        json_t *alert = render_alert(publisher->occasion, host, session, i);
        /* It rises again after a correction, and a sink would take the old id for a retry. */
        if (record_lists(state, "alerts", id)) {
            char again[ID_SIZE];
            id_make(again, "%s\n%lld", id, (long long)record_number(state, "corrections"));
            record_set(alert, "id", json_text(again));
        }
        partition_send(publisher->partition, alert);
        enum store_status status =
            add_prevalence(publisher, host, session, session->alerts[i].time, alert);
        if (status != STORE_OK)
            return status;
        if (!json_object_get(state, "alerts"))
            record_set(state, "alerts", json_array());
        json_array_append_new(json_object_get(state, "alerts"), json_string(id));
        sent_note(state, alert);
    }
    return STORE_OK;
}

static void remember(json_t *state, const json_t *record, const struct session *session) {
    json_t *outline = json_copy((json_t *)record);
    json_object_del(outline, "evidence");
    record_set(outline, "changed_files", json_array());
    record_set(state, "record", outline);
    record_set(state, "anchors", anchors_of(session));
}

static enum store_status publish_change(struct publisher *publisher, const struct host_model *host,
                                        const struct session *session, struct ledger_entry *entry) {
    const struct occasion *occasion = publisher->occasion;
    json_t *record = render_session(occasion, host, session);
    uint64_t digest = digest_of(record, occasion->scratch);
    if (entry->note && entry->note->digest == digest) {
        json_decref(record);
        return STORE_OK;
    }
    partition_document(publisher->partition, "session", session->id, record);
    json_t *state = ledger_state(entry);
    enum store_status status =
        add_prevalence(publisher, host, session, MAX(occasion->now, session->last), record);
    if (status != STORE_OK)
        return status;
    publish_if_lowered(publisher, state, record, session);
    status = send_alerts(publisher, host, session, state);
    remember(state, record, session);
    if (!session->sealed)
        ledger_write(publisher->partition, occasion, entry, digest);
    return status;
}

static enum store_status publish_live(struct publisher *publisher, const struct host_model *host,
                                      const struct session *session, struct ledger_entry *entry) {
    const struct occasion *occasion = publisher->occasion;
    if (session->root.agent)
        partition_sight(publisher->partition,
                        (struct store_sighting){session->root.agent, host->is.id, session->start,
                                                MIN(session->last, occasion->now)});
    if (session->end > occasion->now)
        partition_wake(publisher->partition, session->end);
    if (in_scope(publisher, host))
        return publish_change(publisher, host, session, entry);
    if (publisher->out_of_scope->count < MAX_COUNTED_OUT_OF_SCOPE)
        table_get(publisher->out_of_scope, host->is.id, strlen(host->is.id), 0, NULL);
    return STORE_OK;
}

static void publish_final(struct publisher *publisher, const struct host_model *host,
                          const struct session *session) {
    for (size_t i = 0; i < session->alert_count; i++)
        partition_send(publisher->partition, render_alert(publisher->occasion, host, session, i));
    partition_send(publisher->partition, render_session(publisher->occasion, host, session));
}

static enum store_status publish_session(struct publisher *publisher, const struct host_model *host,
                                         struct session *session) {
    const struct occasion *occasion = publisher->occasion;
    struct ledger_entry *entry = ledger_get(&publisher->ledger, session->id);
    if (ledger_has_flag(entry, FACT_SEALED)) {
        session->sealed = true;
        return STORE_OK;
    }
    enum store_status status = STORE_OK;
    if (occasion->live)
        status = publish_live(publisher, host, session, entry);
    else if (session->sealed || occasion->last)
        publish_final(publisher, host, session);
    if (session->sealed)
        ledger_seal(publisher->partition, occasion, entry);
    return status;
}

static void publish_inventory(struct publisher *publisher, const struct host_model *host) {
    const struct occasion *occasion = publisher->occasion;
    if (occasion->live ? !in_scope(publisher, host) : !occasion->last)
        return;
    json_t *record = render_inventory(host);
    if (!record)
        return;
    if (!occasion->live) {
        partition_send(publisher->partition, record);
        return;
    }
    struct ledger_entry *entry = ledger_get(&publisher->ledger, record_text(record, "id"));
    uint64_t digest = digest_of(record, occasion->scratch);
    entry->current = true;
    if (entry->note && entry->note->digest == digest) {
        json_decref(record);
        return;
    }
    partition_document(publisher->partition, "inventory", entry->id, record);
    ledger_write(publisher->partition, occasion, entry, digest);
}

static void expire_notes(struct publisher *publisher) {
    const struct occasion *occasion = publisher->occasion;
    struct partition *partition = publisher->partition;
    for (size_t i = 0; i < partition->count; i++) {
        const struct fact *fact = &partition->facts[i];
        bool tombstone = fact->kind == FACT_SENT && (fact->flags & FACT_SEALED);
        bool superseded = fact->kind == FACT_SENT && (fact->flags & FACT_SUPERSEDED) &&
                          fact->object && !ledger_get(&publisher->ledger, fact->object)->current;
        if (!tombstone && !superseded && fact->kind != FACT_VOID)
            continue;
        nanos end = fact->received + (tombstone && occasion->live ? lookback_of(occasion) : 0);
        if (end < occasion->horizon)
            partition_remove(partition, fact->id);
        else
            partition_wake_lazily(partition, occasion, settles_at(occasion, end));
    }
}

static enum store_status publish_hosts(struct publisher *publisher) {
    const struct host_models *hosts = publisher->hosts;
    for (size_t i = 0; i < hosts->count; i++) {
        const struct host_model *host = &hosts->items[i];
        for (size_t j = 0; j < host->session_count; j++)
            if (host->sessions[j]->reported)
                ledger_get(&publisher->ledger, host->sessions[j]->id)->current = true;
        publish_inventory(publisher, host);
    }
    enum store_status status = publish_vanished(publisher);
    for (size_t i = 0; i < hosts->count; i++) {
        const struct host_model *host = &hosts->items[i];
        for (size_t j = 0; j < host->session_count && status == STORE_OK; j++) {
            struct session *session = host->sessions[j];
            publisher->partition->change.precious |=
                session->reported && session->root.agent && !session->sealed;
            if (session->reported)
                status = publish_session(publisher, host, session);
            partition_wake_lazily(publisher->partition, publisher->occasion,
                                  settles_at(publisher->occasion, session_closes_at(session)));
        }
        partition_wake(publisher->partition, host->next_change);
    }
    return status;
}

enum store_status publish(struct publisher *publisher) {
    ledger_open(&publisher->ledger, publisher->partition);
    enum store_status status = publish_hosts(publisher);
    expire_notes(publisher);
    ledger_close(&publisher->ledger);
    return status;
}
