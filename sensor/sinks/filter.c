#include "sensor/sinks/filter.h"

#include <stdio.h>
#include <stdlib.h>

#include "parsers/base/text.h"
#include "sensor/base/hash.h"
#include "sensor/format/format.h"

enum { SEEN_MAX = 1 << 16, REPEATS_MAX = 1 << 17 };

static const struct record_type {
    const char *name;
    bool event;       /* it never changes, and sinks take it by default */
    bool by_severity; /* `min_severity` applies */
    bool native_only;
} types[] = {
    {"alert", .event = true, .by_severity = true},
    {"correction", .event = true, .by_severity = true},
    {"health", .event = true},
    {"audit", .event = true},
    {"session", .by_severity = true},
    {"inventory", .native_only = true},
    {"coverage", .native_only = true},
};

struct repeat {
    nanos sent; /* the time of the last alert let through */
    uint64_t held;
};

static size_t type_index(const char *name) {
    size_t index = 0;
    while (index < COUNT(types) && !text_equal(types[index].name, name))
        index++;
    return index;
}

const char *delivery_id(const json_t *record, char out[DELIVERY_ID_SIZE]) {
    size_t type = type_index(record_text(record, "type"));
    const char *id = record_text(record, "id");
    static const char plain[] =
        "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_.:";
    if (type < COUNT(types) && types[type].event && id && *id && !id[strspn(id, plain)] &&
        snprintf(out, DELIVERY_ID_SIZE, "%s", id) < DELIVERY_ID_SIZE)
        return out;
    struct buffer text = {0};
    record_dump(record, &text);
    id_make(out, "%s", text.data);
    buffer_free(&text);
    return out;
}

bool filter_check(const struct sink_config *sink, struct error *error) {
    for (size_t i = 0; i < sink->records.count; i++)
        if (type_index(sink->records.items[i]) == COUNT(types))
            return error_set(error,
                             "\"%s\" in records is no record type; choose among alert, "
                             "correction, health, audit, session, inventory and coverage",
                             sink->records.items[i]);
    return true;
}

void filter_configure(struct filter *filter, const struct sink_config *sink, enum format format) {
    filter->min_severity = sink->min_severity;
    filter->repeat_after = sink->repeat_after;
    filter->types = 0;
    for (size_t type = 0; type < COUNT(types); type++) {
        bool wanted = !sink->records.count && types[type].event;
        for (size_t i = 0; i < sink->records.count; i++)
            wanted = wanted || text_equal(sink->records.items[i], types[type].name);
        if (wanted && (format == FORMAT_JSON || !types[type].native_only))
            filter->types |= 1U << type;
    }
}

void filter_free(struct filter *filter) {
    table_free(&filter->seen);
    table_free(&filter->repeats);
}

static uint64_t hash_fields(const json_t *record, const char *a, const char *b, const char *c) {
    uint64_t hash = hash_text(hash_secret()[0], record_text(record, a));
    return hash_text(hash_text(hash, record_text(record, b)), record_text(record, c));
}

static uint64_t seen_key(const json_t *record) {
    char id[DELIVERY_ID_SIZE];
    return hash_text(hash_fields(record, "type", "time", "state"), delivery_id(record, id));
}

static void *remember(struct table *table, uint64_t key, size_t size, size_t most) {
    void *value = table_get(table, &key, sizeof key, size, NULL);
    table_touch(table, value);
    if (table->count > most)
        table_remove(table, table_oldest(table));
    return value;
}

/* NULL for a record that is never held back. A worse verdict is news, so it is part of the key. */
static struct repeat *repeat_of(struct filter *filter, const json_t *record) {
    if (!filter->repeat_after || !text_equal(record_text(record, "type"), "alert") ||
        text_equal(record_text(record, "stage"), "impact") || !record_text(record, "group"))
        return NULL;
    return remember(&filter->repeats, hash_fields(record, "group", "stage", "verdict"),
                    sizeof(struct repeat), REPEATS_MAX);
}

json_t *filter_offer(struct filter *filter, const json_t *record) {
    size_t type = type_index(record_text(record, "type"));
    if (!(filter->types & 1U << type) ||
        (types[type].by_severity && format_severity(record) < filter->min_severity))
        return NULL;
    uint64_t key = seen_key(record);
    if (table_find(&filter->seen, &key, sizeof key))
        return NULL;
    struct repeat *repeat = repeat_of(filter, record);
    if (repeat && repeat->sent &&
        llabs(record_time(record, "time") - repeat->sent) < filter->repeat_after) {
        repeat->held++;
        filter->held_back++;
        remember(&filter->seen, key, 1, SEEN_MAX);
        return NULL;
    }
    json_t *copy = json_copy((json_t *)record);
    if (repeat && repeat->held)
        record_set_count(copy, "held_back", repeat->held);
    return copy;
}

void filter_taken(struct filter *filter, const json_t *record) {
    remember(&filter->seen, seen_key(record), 1, SEEN_MAX);
    struct repeat *repeat = repeat_of(filter, record);
    if (repeat)
        *repeat = (struct repeat){.sent = MAX(repeat->sent, record_time(record, "time"))};
}
