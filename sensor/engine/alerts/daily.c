#include "sensor/engine/alerts/daily.h"

#include "parsers/base/text.h"
#include "parsers/base/timestamp.h"

enum { DATE_LENGTH = sizeof "2026-10-05" - 1 };

static const char *date_of(nanos time, char out[TIME_TEXT_SIZE]) {
    time_format(time, out);
    out[DATE_LENGTH] = '\0';
    return out;
}

static void add_to(json_t *object, const char *key, uint64_t amount) {
    record_set_count(object, key, (uint64_t)record_number(object, key) + amount);
}

static json_t *append(json_t *array, json_t *item) {
    json_array_append_new(array, item);
    return item;
}

void daily_add(json_t *daily, const struct linked_fact *linked, const char *provider) {
    char day[TIME_TEXT_SIZE];
    date_of(linked->moment, day);
    json_t *entry = NULL;
    for (size_t i = json_array_size(daily); !entry && i-- > 0;) {
        json_t *other = json_array_get(daily, i);
        const char *its_provider = record_text(other, "provider");
        if (!text_equal(record_text(other, "day"), day))
            break;
        if (!provider || !its_provider || text_equal(provider, its_provider))
            entry = other;
    }
    if (!entry)
        entry = append(daily, json_pack("{s:s,s:n,s:i,s:i,s:i}", "day", day, "provider", "count", 0,
                                        "bytes_out", 0, "bytes_in", 0));
    if (!provider)
        return;
    const struct fact *fact = linked->fact;
    record_set(entry, "provider", json_text(provider));
    add_to(entry, "count", 1 + fact->folded.count);
    add_to(entry, "bytes_out", fact->net.bytes_out + fact->folded.bytes_out);
    add_to(entry, "bytes_in", fact->net.bytes_in + fact->folded.bytes_in);
}

json_t *daily_of_session(const struct session *session) {
    json_t *daily = json_array();
    nanos day = -1;
    for (size_t i = 0; i < session->final.evidence_count; i++) {
        const struct linked_fact *linked = session->evidence[i].linked;
        bool is_call = session->evidence[i].signal == SIGNAL_LLM;
        if (is_call || linked->moment / DAY != day)
            daily_add(daily, linked, is_call ? linked->fact->net.provider : NULL);
        day = linked->moment / DAY;
    }
    return daily;
}

static void copy_fields(json_t *to, const json_t *from, const char *const *keys) {
    for (; *keys; keys++)
        record_set(to, *keys, json_incref(json_object_get(from, *keys)));
}

static json_t *new_document(const char *id, const char *day, const json_t *of_host) {
    json_t *document = record_new(DAILY_DOCUMENT);
    record_set(document, "id", json_text(id));
    record_set(document, "day", json_text(day));
    copy_fields(document, of_host, (const char *const[]){"host", "host_id", NULL});
    record_set(document, "rows", json_array());
    return document;
}

/* What is left of `usage_days` for that day; 0 or less where it is too old to keep. */
static nanos lifetime_of(const json_t *document, const struct evaluation *evaluation) {
    nanos days = evaluation->policy->config->usage_days;
    return record_time(document, "day") + (days + 1) * DAY - evaluation->now;
}

/* Takes over the document. */
static void put_document(struct partition *partition, json_t *document) {
    nanos lifetime = lifetime_of(document, partition->evaluation);
    if (lifetime <= 0) {
        json_decref(document);
        return;
    }
    partition_document(partition, DAILY_DOCUMENT, record_text(document, "id"), document);
    partition->documents[partition->change.document_count - 1].lifetime = lifetime;
}

static json_t *in_change(const struct partition *partition, const char *type, const char *id) {
    for (size_t i = partition->change.document_count; i-- > 0;) {
        const struct store_document *document = &partition->documents[i];
        if (text_equal(document->type, type) && text_equal(document->id, id))
            return (json_t *)document->record;
    }
    return NULL;
}

/* The sessions of a row agree in all that an approval looks at, so a later one covers it whole. */
static json_t *row_for(json_t *document, const json_t *session) {
    json_t *rows = json_object_get(document, "rows"), *use = json_object();
    copy_fields(use, session,
                (const char *const[]){"user", "agent", "providers", "mcp_servers",
                                      "host_known_from", NULL});
    record_set(use, "approved", json_boolean(json_is_object(json_object_get(session, "approval"))));
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (json_equal(json_object_get(json_array_get(rows, i), "use"), use)) {
            json_decref(use);
            return json_array_get(rows, i);
        }
    return append(rows, json_pack("{s:o,s:[],s:[]}", "use", use, "sessions", "traffic"));
}

static void add_traffic(json_t *traffic, const json_t *entry) {
    const char *provider = record_text(entry, "provider");
    json_t *total = NULL;
    for (size_t i = 0; i < json_array_size(traffic); i++)
        if (text_equal(record_text(json_array_get(traffic, i), "provider"), provider))
            total = json_array_get(traffic, i);
    total = total ?: append(traffic, json_pack("{s:s}", "provider", provider));
    add_to(total, "bytes_out", (uint64_t)record_number(entry, "bytes_out"));
    add_to(total, "bytes_in", (uint64_t)record_number(entry, "bytes_in"));
}

static void add_session(json_t *document, const json_t *session) {
    const json_t *rows = json_object_get(document, "rows");
    const json_t *daily = json_object_get(session, "daily");
    const char *id = record_text(session, "id");
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (record_lists(json_array_get(rows, i), "sessions", id))
            return;
    json_t *row = row_for(document, session);
    json_array_append_new(json_object_get(row, "sessions"), json_text(id));
    nanos day = record_time(document, "day");
    add_to(row, "continued", record_time(json_array_get(daily, 0), "day") < day);
    nanos first = MAX(record_time(session, "start"), day);
    nanos last = MIN(record_time(session, "last_seen"), day + DAY - SECOND);
    record_set(row, "first_seen", json_time(MIN(record_time(row, "first_seen") ?: first, first)));
    record_set(row, "last_seen", json_time(MAX(record_time(row, "last_seen"), last)));
    for (size_t i = 0; i < json_array_size(daily); i++) {
        const json_t *entry = json_array_get(daily, i);
        if (record_time(entry, "day") == day && record_text(entry, "provider"))
            add_traffic(json_object_get(row, "traffic"), entry);
    }
}

static enum store_status keep_day(struct partition *partition, const json_t *session,
                                  const char *day) {
    char id[ID_SIZE];
    id_make(id, "daily sessions\n%s\n%s", record_text(session, "host_id") ?: "", day);
    json_t *document = in_change(partition, DAILY_DOCUMENT, id), *stored = NULL;
    if (document) {
        add_session(document, session);
        return STORE_OK;
    }
    struct store *store = partition->store;
    enum store_status status = store->ops->document(store, DAILY_DOCUMENT, id, &stored);
    if (status != STORE_OK)
        return status;
    document = stored ? json_deep_copy(stored) : new_document(id, day, session);
    json_decref(stored);
    add_session(document, session);
    put_document(partition, document);
    return STORE_OK;
}

enum store_status daily_keep_session(struct partition *partition, const char *id) {
    struct store *store = partition->store;
    json_t *session = json_incref(in_change(partition, "session", id));
    enum store_status status =
        session ? STORE_OK : store->ops->document(store, "session", id, &session);
    bool counts = status == STORE_OK && !text_equal(record_text(session, "state"), "superseded");
    const json_t *daily = counts ? json_object_get(session, "daily") : NULL;
    for (size_t i = 0; i < json_array_size(daily) && status == STORE_OK; i++)
        status = keep_day(partition, session, record_text(json_array_get(daily, i), "day") ?: "");
    json_decref(session);
    return status;
}

static json_t *chat_of_day(const json_t *inventory, const char *day) {
    char id[ID_SIZE];
    id_make(id, "daily chat\n%s\n%s", record_text(inventory, "host_id") ?: "", day);
    json_t *document = new_document(id, day, inventory);
    const json_t *items = json_object_get(inventory, "items");
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i), *daily = json_object_get(item, "daily");
        for (size_t j = 0; j < json_array_size(daily); j++) {
            if (!text_equal(record_text(json_array_get(daily, j), "day"), day))
                continue;
            json_t *row = append(json_object_get(document, "rows"), json_object());
            copy_fields(row, item, (const char *const[]){"kind", "name", "user", NULL});
            copy_fields(row, json_array_get(daily, j),
                        (const char *const[]){"count", "bytes_out", "bytes_in", NULL});
        }
    }
    return document;
}

void daily_keep_chat(struct partition *partition, const struct host_model *host,
                     const json_t *inventory) {
    nanos written = -1, horizon = partition->evaluation->horizon;
    for (size_t i = 0; i < host->fact_count; i++) {
        const struct linked_fact *linked = &host->facts[i];
        /* A late fact may be folded into an old one, so yesterday is always written too. */
        bool can_change =
            !fact_is_final(linked->fact, horizon) || linked_last(linked) > horizon - DAY;
        if (!linked->is_chat || !can_change || linked->moment / DAY == written)
            continue;
        char day[TIME_TEXT_SIZE];
        written = linked->moment / DAY;
        put_document(partition, chat_of_day(inventory, date_of(linked->moment, day)));
    }
}
