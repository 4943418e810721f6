#include "sensor/endpoint/roster/roster.h"

#include <inttypes.h>
#include <stdlib.h>

#include "parsers/base/memory.h"
#include "sensor/base/hash.h"
#include "sensor/facts/addresses.h"

enum { SAVE_BATCH = 500, LONGEST_TEXT = 255 };

struct holder {
    uint64_t reporter; /* its key */
    nanos last;
};

struct place {
    uint64_t site;
    struct ip address;
};

static uint64_t key_of(const char *tool, const char *name, const char *id) {
    return hash_text(hash_text(id != NULL, tool), id ?: name);
}

static uint64_t key_in_table(const struct roster_entry *reporter) {
    uint64_t key;
    memcpy(&key, table_key(reporter), sizeof key);
    return key;
}

static void keep_text(char **kept, const char *text) {
    if (!text || (*kept && strncmp(*kept, text, LONGEST_TEXT) == 0))
        return;
    size_t length = strnlen(text, LONGEST_TEXT);
    free(*kept);
    *kept = memcpy(must_alloc(length + 1), text, length);
}

static void forget(struct roster *roster, struct roster_entry *reporter) {
    char *texts[] = {reporter->name, reporter->id, reporter->tool, reporter->source,
                     reporter->site};
    for (size_t i = 0; i < COUNT(texts); i++)
        free(texts[i]);
    table_remove(&roster->reporters, reporter);
}

static struct roster_entry *reporter_get(struct roster *roster, uint64_t key) {
    struct roster_entry *reporter =
        table_get(&roster->reporters, &key, sizeof key, sizeof *reporter, NULL);
    table_touch(&roster->reporters, reporter);
    if (roster->reporters.count > MAX(roster->capacity, 1))
        forget(roster, table_oldest(&roster->reporters));
    return reporter;
}

static void note_address(struct roster *roster, struct roster_entry *reporter, struct ip address,
                         nanos time) {
    if (!ip_is_known(address) || ip_is_loopback(address) || ip_is_link_local(address))
        return;
    size_t index = 0;
    while (index < REPORTER_ADDRESSES - 1 && !ip_equal(reporter->addresses[index], address))
        index++;
    memmove(reporter->addresses + 1, reporter->addresses, index * sizeof address);
    reporter->addresses[0] = address;

    struct place place = {hash_text(0, reporter->site), address};
    struct holder *holder = table_get(&roster->holders, &place, sizeof place, sizeof *holder, NULL);
    if (time >= holder->last)
        *holder = (struct holder){key_in_table(reporter), time};
    table_touch(&roster->holders, holder);
    if (roster->holders.count > roster->capacity)
        table_remove(&roster->holders, table_oldest(&roster->holders));
}

void roster_note(struct roster *roster, const struct event *event, const char *site, nanos now) {
    const struct event_host *host = &event->host;
    if (!event->time || (!host->name && !host->id))
        return;
    nanos time = MIN(event->time, now);
    struct roster_entry *reporter = reporter_get(roster, key_of(event->tool, host->name, host->id));
    if (time < reporter->last)
        return;
    keep_text(&reporter->name, host->name);
    keep_text(&reporter->id, host->id);
    keep_text(&reporter->tool, event->tool);
    keep_text(&reporter->source, event->source);
    keep_text(&reporter->site, site);
    reporter->last = time;
    reporter->ours = true;
    for (size_t i = 0; i < host->address_count; i++)
        note_address(roster, reporter, host->addresses[i], time);
    note_address(roster, reporter, socket_host_address(event), time);
}

const struct roster_entry *roster_holder(const struct roster *roster, const char *site,
                                         struct ip address, nanos since) {
    struct place place = {hash_text(0, site), address};
    const struct holder *holder = table_find(&roster->holders, &place, sizeof place);
    return holder && holder->last >= since
               ? table_find(&roster->reporters, &holder->reporter, sizeof holder->reporter)
               : NULL;
}

static bool take_document(void *context, json_t *document) {
    struct roster *roster = context;
    const char *id = record_text(document, "id");
    nanos last = record_time(document, "last_seen");
    if (!id || !last || !record_text(document, "host"))
        return true;
    struct roster_entry *reporter = reporter_get(roster, strtoull(id, NULL, 16));
    if (last < reporter->last)
        return true;
    keep_text(&reporter->name, record_text(document, "host"));
    keep_text(&reporter->id, record_text(document, "host_id"));
    keep_text(&reporter->tool, record_text(document, "tool"));
    keep_text(&reporter->source, record_text(document, "source"));
    keep_text(&reporter->site, record_text(document, "site"));
    reporter->last = reporter->saved_last = last;
    reporter->ours = text_equal(record_text(document, "sensor"), roster->sensor);
    const json_t *addresses = json_object_get(document, "addresses");
    for (size_t i = json_array_size(addresses); i--;) {
        struct ip address;
        if (ip_parse(json_string_value(json_array_get(addresses, i)) ?: "", &address))
            note_address(roster, reporter, address, last);
    }
    return true;
}

static enum store_status load_once(struct roster *roster, struct store *store) {
    if (!roster->loaded)
        roster->loaded =
            store->ops->documents(store, REPORTER_DOCUMENT, "", take_document, roster) == STORE_OK;
    return roster->loaded ? STORE_OK : STORE_UNAVAILABLE;
}

static json_t *document_of(const struct roster *roster, const struct roster_entry *reporter) {
    json_t *document = record_new(REPORTER_DOCUMENT), *addresses = json_array();
    for (size_t i = 0; i < REPORTER_ADDRESSES && ip_is_known(reporter->addresses[i]); i++)
        json_array_append_new(addresses, json_ip(reporter->addresses[i]));
    record_set(document, "id", json_sprintf("%016" PRIx64, key_in_table(reporter)));
    record_set(document, "host", json_text(reporter_name(reporter)));
    record_set(document, "host_id", json_text(reporter->id));
    record_set(document, "tool", json_text(reporter->tool));
    record_set(document, "source", json_text(reporter->source));
    record_set(document, "sensor", json_text(roster->sensor));
    record_set(document, "site", json_text(reporter->site));
    record_set(document, "addresses", addresses);
    record_set(document, "last_seen", json_time(reporter->last));
    return document;
}

static enum store_status save_batch(const struct roster *roster, struct store *store,
                                    struct roster_entry *const *batch, size_t count, nanos now) {
    struct store_document documents[SAVE_BATCH] = {0};
    for (size_t i = 0; i < count; i++) {
        json_t *document = document_of(roster, batch[i]);
        documents[i] =
            (struct store_document){REPORTER_DOCUMENT, record_text(document, "id"), document, 0};
    }
    struct store_decision decision = {.documents = documents, .document_count = count};
    enum store_status status = store->ops->decide(store, &decision, NULL);
    for (size_t i = 0; i < count; i++) {
        json_decref((json_t *)documents[i].record);
        if (status == STORE_OK) {
            batch[i]->saved_last = batch[i]->last;
            batch[i]->saved_at = now;
        }
    }
    return status;
}

/* It loads first, or an old feed would overwrite a later time. */
enum store_status roster_save(struct roster *roster, struct store *store, nanos now, nanos pause) {
    struct roster_entry *batch[SAVE_BATCH];
    size_t count = 0;
    enum store_status status = load_once(roster, store);
    TABLE_EACH(struct roster_entry, reporter, &roster->reporters) {
        if (status != STORE_OK)
            return status;
        if (reporter->last > reporter->saved_last && llabs(now - reporter->saved_at) >= pause)
            batch[count++] = reporter;
        if (count == SAVE_BATCH) {
            status = save_batch(roster, store, batch, count, now);
            count = 0;
        }
    }
    return count ? save_batch(roster, store, batch, count, now) : status;
}

void roster_expire(struct roster *roster, nanos horizon) {
    TABLE_EACH(struct roster_entry, reporter, &roster->reporters)
        if (reporter->last < horizon)
            forget(roster, reporter);
    TABLE_EACH(struct holder, holder, &roster->holders)
        if (holder->last < horizon)
            table_remove(&roster->holders, holder);
}

void roster_free(struct roster *roster) {
    roster_expire(roster, TIME_NEVER);
    table_free(&roster->reporters);
    table_free(&roster->holders);
}
