#include "sensor/output/sinks/filter.h"

#include <stdio.h>
#include <stdlib.h>

#include "parsers/base/text.h"
#include "sensor/base/hash.h"
#include "sensor/output/format/finding.h"
#include "sensor/output/format/format.h"

enum { SEEN_MAX = 1 << 16, REPEATS_MAX = 1 << 17, HASHED_AT_ONCE = 4000 };

static const struct {
    bool event;       /* it never changes, and sinks take it by default */
    bool by_severity; /* `min_severity` applies */
} traits[RECORD_TYPES] = {
    [RECORD_ALERT] = {.event = true, .by_severity = true},
    [RECORD_CORRECTION] = {.event = true, .by_severity = true},
    [RECORD_HEALTH] = {.event = true},
    [RECORD_AUDIT] = {.event = true},
    [RECORD_SESSION] = {.by_severity = true},
};

struct repeat {
    nanos sent; /* the time of the last alert let through */
    uint64_t held;
};

/* Prevalence changes with other hosts' sessions, and makes no new version of this one. */
static const char *hash_content(const json_t *record, char out[DELIVERY_ID_SIZE]) {
    struct buffer text = {0};
    json_t *content = json_copy((json_t *)record);
    json_object_del(content, "prevalence");
    record_dump(content, &text);
    json_decref(content);
    *out = '\0';
    for (size_t at = 0; at < text.size; at += HASHED_AT_ONCE) /* id_make() reads only 4 KiB */
        id_make(out, "%s%.*s", out, HASHED_AT_ONCE, text.data + at);
    buffer_free(&text);
    return out;
}

const char *delivery_id(const json_t *record, char out[DELIVERY_ID_SIZE]) {
    static const char plain[] =
        "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_.:";
    const char *id = record_text(record, "id");
    if (traits[record_type_named(record_text(record, "type"))].event && id && *id &&
        !id[strspn(id, plain)] && snprintf(out, DELIVERY_ID_SIZE, "%s", id) < DELIVERY_ID_SIZE)
        return out;
    return hash_content(record, out);
}

bool filter_check(const struct sink_config *sink, struct error *error) {
    for (size_t i = 0; i < sink->records.count; i++)
        if (record_type_named(sink->records.items[i]) == RECORD_OTHER)
            return error_set(error,
                             "\"%s\" in records is no record type; choose among alert, "
                             "correction, health, audit, session, inventory and coverage",
                             sink->records.items[i]);
    return true;
}

void filter_configure(struct filter *filter, const struct sink_config *sink, enum format format) {
    filter->min_severity = sink->min_severity;
    filter->repeat_after = sink->repeat_after;
    filter->sessions_at_stop = sink->sessions_at_stop;
    filter->keeps_findings = format == FORMAT_OCSF;
    filter->types = 0;
    for (enum record_type type = 0; type < RECORD_TYPES; type++) {
        bool wanted = !sink->records.count && traits[type].event;
        VIEW_EACH(name, sink->records)
            wanted = wanted || record_type_named(*name) == type;
        if (wanted && (format == FORMAT_JSON || is_finding(type)))
            filter->types |= 1U << type;
    }
}

void filter_free(struct filter *filter) {
    table_free(&filter->seen);
    table_free(&filter->repeats);
    closings_free(&filter->closings);
}

static uint64_t hash_texts(const char *a, const char *b, const char *c) {
    return hash_text(hash_text(hash_text(hash_secret()[0], a), b), c);
}

static uint64_t seen_key(const struct record_view *record) {
    char id[DELIVERY_ID_SIZE];
    return hash_number(hash_texts(record->type, record->state, delivery_id(record->json, id)),
                       (uint64_t)record->time);
}

static void *remember(struct table *table, uint64_t key, size_t size, size_t most) {
    void *value = table_get(table, &key, sizeof key, size, NULL);
    table_touch(table, value);
    if (table->count > most)
        table_remove(table, table_oldest(table));
    return value;
}

/* NULL for a record that is never held back. A worse verdict is news, so it is part of the key. */
static struct repeat *repeat_of(struct filter *filter, const struct record_view *record) {
    if (!filter->repeat_after || record->kind != RECORD_ALERT || !record->group ||
        text_equal(record->stage, "impact") ||
        json_array_size(json_object_get(record->json, "new_signals")))
        return NULL;
    return remember(&filter->repeats, hash_texts(record->group, record->stage, record->verdict),
                    sizeof(struct repeat), REPEATS_MAX);
}

static bool wants(const struct filter *filter, const struct record_view *record, bool summary) {
    return filter->types & 1U << record->kind &&
           (record->kind != RECORD_SESSION || summary || !filter->sessions_at_stop) &&
           (!traits[record->kind].by_severity ||
            format_severity(record->json) >= filter->min_severity);
}

json_t *filter_offer(struct filter *filter, const json_t *json, bool summary) {
    struct record_view record = view_record(json, NULL);
    if (filter->keeps_findings)
        closings_note(&filter->closings, &record);
    if (!wants(filter, &record, summary))
        return NULL;
    uint64_t key = seen_key(&record);
    if (table_find(&filter->seen, &key, sizeof key))
        return NULL;
    struct repeat *repeat = repeat_of(filter, &record);
    if (repeat && repeat->sent && llabs(record.time - repeat->sent) < filter->repeat_after) {
        repeat->held++;
        filter->held_back++;
        remember(&filter->seen, key, 1, SEEN_MAX);
        return NULL;
    }
    json_t *copy = json_copy((json_t *)json);
    if (repeat && repeat->held)
        record_set_count(copy, "held_back", repeat->held);
    if (filter->keeps_findings)
        closings_apply(&filter->closings, &record, copy);
    return copy;
}

void filter_taken(struct filter *filter, const json_t *json) {
    struct record_view record = view_record(json, NULL);
    remember(&filter->seen, seen_key(&record), 1, SEEN_MAX);
    struct repeat *repeat = repeat_of(filter, &record);
    if (repeat)
        *repeat = (struct repeat){.sent = MAX(repeat->sent, record.time)};
}
