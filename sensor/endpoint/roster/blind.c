#include "sensor/endpoint/roster/blind.h"

#include <stdlib.h>

#include "sensor/endpoint/roster/roster.h"
#include "sensor/facts/identity.h"

struct census {
    const struct config *config;
    nanos now;
    struct table reporting; /* host partitions */
    struct table known;     /* host partitions and addresses that have a feed, or are listed */
    json_t *quiet, *without_feed;
    uint64_t unlisted;
};

static const char *host_key(const char *name, char key[PARTITION_SIZE]) {
    return host_partition(&(struct identity){.name = name ?: ""}, key);
}

static const char *address_key(const json_t *owner, const json_t *address,
                               char key[PARTITION_SIZE]) {
    struct ip ip;
    if (!ip_parse(json_string_value(address) ?: "", &ip))
        return "";
    return address_partition(record_text(owner, "site") ?: "", ip, key);
}

static bool add_key(struct table *table, const char *key) {
    bool added;
    table_get(table, key, strlen(key), 0, &added);
    return added;
}

static bool take_reporter(void *context, json_t *reporter) {
    struct census *census = context;
    char key[PARTITION_SIZE];
    add_key(&census->known, host_key(record_text(reporter, "host"), key));
    if (is_quiet(census->config, record_time(reporter, "last_seen"), census->now)) {
        json_array_append(census->quiet, reporter);
        return true; /* its addresses may be another host's by now */
    }
    add_key(&census->reporting, key);
    const json_t *addresses = json_object_get(reporter, "addresses");
    for (size_t i = 0; i < json_array_size(addresses); i++)
        add_key(&census->known, address_key(reporter, json_array_get(addresses, i), key));
    return true;
}

/* A sensor may not know of a feed that another process reads, and two may see one address. */
static bool take_sensor(void *context, json_t *sensor) {
    struct census *census = context;
    const json_t *addresses = json_object_get(sensor, "without_feed");
    census->unlisted += (uint64_t)record_number(sensor, "without_feed_unlisted");
    for (size_t i = 0; i < json_array_size(addresses); i++) {
        json_t *address = json_array_get(addresses, i);
        const char *name = record_text(address, "name");
        char key[PARTITION_SIZE];
        host_key(name, key);
        if ((name && table_find(&census->known, key, strlen(key))) ||
            !add_key(&census->known,
                     address_key(address, json_object_get(address, "address"), key)))
            continue;
        record_set(address, "sensor", json_text(record_text(sensor, "sensor")));
        json_array_append(census->without_feed, address);
    }
    return true;
}

static int latest_first(const void *left, const void *right) {
    const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
    return text_order(record_text(b, "last_seen"), record_text(a, "last_seen"))
               ?: text_order(record_text(a, "host"), record_text(b, "host"))
               ?: text_order(record_text(a, "address"), record_text(b, "address"));
}

static json_t *sorted(const json_t *list) {
    struct arena arena = {0};
    size_t count = json_array_size(list);
    void **items = arena_alloc(&arena, count * sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i] = json_array_get(list, i);
    qsort(items, count, sizeof *items, latest_first);
    json_t *ordered = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append(ordered, items[i]);
    arena_free(&arena);
    return ordered;
}

json_t *blind_hosts(struct store *store, const struct config *config, nanos now,
                    struct error *error) {
    struct census census = {config, now, .quiet = json_array(), .without_feed = json_array()};
    json_t *found = NULL;
    if (store->ops->documents(store, REPORTER_DOCUMENT, "", take_reporter, &census) == STORE_OK &&
        store->ops->documents(store, SENSOR_DOCUMENT, "", take_sensor, &census) == STORE_OK) {
        found = json_object();
        record_set_count(found, "reporting", census.reporting.count);
        record_set(found, "quiet", sorted(census.quiet));
        record_set(found, "without_feed", sorted(census.without_feed));
        record_set_count(found, "without_feed_count",
                         json_array_size(census.without_feed) + census.unlisted);
    } else {
        error_set(error, "%s", store->ops->last_error(store));
    }
    json_decref(census.quiet);
    json_decref(census.without_feed);
    table_free(&census.reporting);
    table_free(&census.known);
    return found;
}
