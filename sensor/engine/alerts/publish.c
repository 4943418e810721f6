#include "sensor/engine/alerts/publish.h"

#include "parsers/base/text.h"
#include "sensor/engine/alerts/corrections.h"
#include "sensor/engine/alerts/daily.h"
#include "sensor/engine/alerts/render.h"
#include "sensor/engine/alerts/update.h"

enum { MAX_COUNTED_OUT_OF_SCOPE = 100000 };

struct publisher {
    struct partition *partition;
    const struct evaluation *evaluation;
    struct table *out_of_scope;
    struct ledger ledger;
};

static bool in_scope(const struct publisher *publisher, const struct host_model *host) {
    return config_in_scope(publisher->evaluation->policy->config, host->is.name, host->is.id);
}

static enum store_status publish_live(struct publisher *publisher, const struct host_model *host,
                                      const struct session *session, struct ledger_entry *entry) {
    struct partition *partition = publisher->partition;
    if (!in_scope(publisher, host)) {
        update_sighting(partition, host, session);
        if (publisher->out_of_scope->count < MAX_COUNTED_OUT_OF_SCOPE)
            table_get(publisher->out_of_scope, host->is.id, strlen(host->is.id), 0, NULL);
        return STORE_OK;
    }
    enum store_status status = update_session(&publisher->ledger, entry, host, session);
    if (status == STORE_OK && session->sealed)
        status = daily_keep_session(partition, entry->id);
    return status;
}

static void publish_final(struct publisher *publisher, const struct host_model *host,
                          const struct session *session) {
    for (size_t i = 0; i < session->alert_count; i++)
        partition_send(publisher->partition, render_alert(publisher->evaluation, host, session, i));
    partition_send(publisher->partition, render_session(publisher->evaluation, host, session));
}

/* A session that was sealed earlier has left an ended document and no ledger note. */
static enum store_status find_seal(const struct publisher *publisher,
                                   const struct ledger_entry *entry, bool *sealed) {
    *sealed = ledger_has_flag(entry, LEDGER_SEALED);
    if (entry->note || !publisher->evaluation->live)
        return STORE_OK;
    struct store *store = publisher->partition->store;
    json_t *document = NULL;
    enum store_status status = store->ops->document(store, "session", entry->id, &document);
    *sealed = text_equal(record_text(document, "state"), "ended");
    json_decref(document);
    return status;
}

static enum store_status publish_session(struct publisher *publisher, const struct host_model *host,
                                         struct session *session) {
    const struct evaluation *evaluation = publisher->evaluation;
    struct ledger_entry *entry = ledger_get(&publisher->ledger, session->id);
    bool was_sealed;
    enum store_status status = find_seal(publisher, entry, &was_sealed);
    session->sealed |= was_sealed;
    if (status != STORE_OK || was_sealed)
        return status;
    if (evaluation->live)
        status = publish_live(publisher, host, session, entry);
    else if (session->sealed || evaluation->last)
        publish_final(publisher, host, session);
    if (session->sealed)
        ledger_seal(&publisher->ledger, entry);
    return status;
}

static void publish_inventory(struct publisher *publisher, const struct host_model *host) {
    const struct evaluation *evaluation = publisher->evaluation;
    if (evaluation->live ? !in_scope(publisher, host) : !evaluation->last)
        return;
    json_t *record = render_inventory(host);
    if (!record)
        return;
    if (!evaluation->live) {
        partition_send(publisher->partition, record);
        return;
    }
    struct ledger_entry *entry = ledger_get(&publisher->ledger, record_text(record, "id"));
    uint64_t digest = ledger_digest(&publisher->ledger, record);
    entry->current = true;
    if (entry->note && entry->note->digest == digest) {
        json_decref(record);
        return;
    }
    partition_document(publisher->partition, "inventory", entry->id, record);
    daily_keep_chat(publisher->partition, host, record);
    ledger_write(&publisher->ledger, entry, (struct ledger_note){.digest = digest});
}

static enum store_status publish_hosts(struct publisher *publisher,
                                       const struct host_models *hosts) {
    struct partition *partition = publisher->partition;
    for (size_t i = 0; i < hosts->count; i++) {
        const struct host_model *host = &hosts->items[i];
        for (size_t j = 0; j < host->session_count; j++)
            if (host->sessions[j]->reported)
                ledger_get(&publisher->ledger, host->sessions[j]->id)->current = true;
        publish_inventory(publisher, host);
    }
    enum store_status status = correct_vanished(&publisher->ledger, hosts);
    for (size_t i = 0; i < hosts->count; i++) {
        const struct host_model *host = &hosts->items[i];
        for (size_t j = 0; j < host->session_count && status == STORE_OK; j++) {
            struct session *session = host->sessions[j];
            if (session->reported)
                status = publish_session(publisher, host, session);
            partition_wake_when_final(partition, session_closes_at(session));
        }
        partition_wake(partition, host->next_change);
    }
    return status;
}

enum store_status publish(struct partition *partition, const struct host_models *hosts,
                          struct table *out_of_scope) {
    struct publisher publisher = {
        .partition = partition, .evaluation = partition->evaluation, .out_of_scope = out_of_scope};
    ledger_open(&publisher.ledger, partition);
    enum store_status status = publish_hosts(&publisher, hosts);
    ledger_expire(&publisher.ledger);
    ledger_close(&publisher.ledger);
    return status;
}
