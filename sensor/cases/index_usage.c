/* Reads inventories, and the totals by day that sensor/engine/alerts/daily.c writes. */
#include <stdio.h>
#include <stdlib.h>

#include "parsers/base/memory.h"
#include "sensor/cases/index.h"

static struct use *add_use(struct usage_source *source, struct use use, size_t traffic_count) {
    source->uses = must_realloc(source->uses, (source->count + 1) * sizeof use);
    use.traffic_count = traffic_count;
    use.traffic = traffic_count ? must_alloc(traffic_count * sizeof *use.traffic) : NULL;
    source->uses[source->count] = use;
    return &source->uses[source->count++];
}

static void add_item(struct casebook *book, struct usage_source *source,
                     const struct record_view *host, const struct inventory_item_view *item) {
    if (!item->kind || !item->name)
        return;
    struct record_view who = {.host = host->host, .host_id = host->host_id, .user = item->user};
    /* An agent in the inventory only printed its version, which is no use of it. */
    struct use use = {.who = index_subject(book, &who),
                      .kind = index_text(book, item->kind),
                      .name = index_text(book, item->name),
                      .first = item->first_seen,
                      .last = item->last_seen,
                      .count = text_equal(item->kind, "agent") ? 0 : MAX(item->count, 1)};
    if (!item->daily.count)
        add_use(source, use, 0);
    VIEW_EACH(day, item->daily) {
        use.day = day->day;
        use.count = day->count;
        *add_use(source, use, 1)->traffic =
            (struct daily_view){.bytes_out = day->bytes_out, .bytes_in = day->bytes_in};
    }
}

static struct daily_view read_traffic(struct casebook *book, const json_t *json, nanos day) {
    return (struct daily_view){day, index_text(book, record_text(json, "provider")),
                               record_number(json, "count"), record_number(json, "bytes_out"),
                               record_number(json, "bytes_in")};
}

static void add_chat_row(struct casebook *book, struct usage_source *source,
                         const struct record_view *host, const json_t *row, nanos day) {
    struct daily_view traffic = read_traffic(book, row, day);
    add_item(book, source, host,
             &(struct inventory_item_view){.kind = record_text(row, "kind"),
                                           .name = record_text(row, "name"),
                                           .user = record_text(row, "user"),
                                           .daily = {&traffic, 1}});
}

static void add_session_row(struct casebook *book, struct usage_source *source,
                            const struct record_view *host, const json_t *row, nanos day,
                            struct arena *arena) {
    const json_t *terms = json_object_get(row, "use"), *ids = json_object_get(row, "sessions"),
                 *traffic = json_object_get(row, "traffic");
    struct record_view who = view_record(terms, arena);
    who.host = host->host;
    who.host_id = host->host_id;
    struct use *use =
        add_use(source,
                (struct use){.who = index_subject(book, &who),
                             .day = day,
                             .first = record_time(row, "first_seen"),
                             .last = record_time(row, "last_seen"),
                             .count = (int64_t)json_array_size(ids),
                             .continued = record_number(row, "continued"),
                             .approved = json_is_true(json_object_get(terms, "approved")),
                             .sessions = must_alloc(json_array_size(ids) * ID_SIZE + 1)},
                json_array_size(traffic));
    for (size_t i = 0; i < json_array_size(ids); i++)
        snprintf(use->sessions[i], ID_SIZE, "%s", json_string_value(json_array_get(ids, i)) ?: "");
    for (size_t i = 0; i < use->traffic_count; i++)
        use->traffic[i] = read_traffic(book, json_array_get(traffic, i), day);
}

void index_usage(struct casebook *book, const char *id, const json_t *record) {
    struct usage_source *source = table_get(&book->usage, id, strlen(id), sizeof *source, NULL);
    for (size_t i = 0; i < source->count; i++) {
        free(source->uses[i].traffic);
        free(source->uses[i].sessions);
    }
    free(source->uses);
    *source = (struct usage_source){0};
    if (!record) {
        table_remove(&book->usage, source);
        return;
    }
    struct arena arena = {0};
    struct record_view host = view_record(record, &arena);
    VIEW_EACH(item, host.items)
        add_item(book, source, &host, item);
    const json_t *rows = json_object_get(record, "rows");
    nanos day = record_time(record, "day");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (json_object_get(row, "use"))
            add_session_row(book, source, &host, row, day, &arena);
        else
            add_chat_row(book, source, &host, row, day);
    }
    arena_free(&arena);
}
