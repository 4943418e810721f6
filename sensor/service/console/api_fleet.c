/* Reading what is about the whole fleet: usage, approvals and coverage. */
#include <stdlib.h>

#include "sensor/base/clock.h"
#include "sensor/cases/allowance.h"
#include "sensor/cases/usage.h"
#include "sensor/endpoint/roster/blind.h"
#include "sensor/output/format/words.h"
#include "sensor/output/report/page.h"
#include "sensor/service/console/api.h"
#include "sensor/service/health.h"

enum { USUAL_DAYS = 30, MOST_DAYS = 3660, USUAL_ROWS = 100, MOST_ROWS = 100000 };

unsigned api_get_me(struct call *call) {
    const struct config *config = call->book->config;
    json_t *reply = call->reply;
    record_set(reply, "name", json_text(call->visitor.name));
    record_set(reply, "role",
               json_text(call->visitor.role == CONSOLE_ANALYST ? "analyst" : "viewer"));
    record_set(reply, "signed_in_by", json_text(call->visitor.signed_in_by));
    record_set(reply, "read_only", json_boolean(!call->book->store));
    record_set(reply, "incomplete", json_boolean(call->book->incomplete));
    record_set(reply, "can_isolate", json_boolean(config->isolate.command.count));
    record_set(reply, "can_release", json_boolean(config->release.command.count));
    record_set(reply, "analysts", guard_analysts(&call->console->guard));
    page_add_terms(reply, call->book->rules);
    return MHD_HTTP_OK;
}

/* Saved output may be of any age, so its days end with its last session. */
static nanos last_day(const struct casebook *book) {
    nanos last = 0;
    if (!book->store)
        TABLE_EACH(struct case_session, session, &book->sessions)
            last = MAX(last, session->last_seen);
    return (last ?: clock_wall()) / DAY * DAY;
}

static int by_unapproved(const void *left, const void *right) {
    const struct usage_row *a = *(struct usage_row *const *)left,
                           *b = *(struct usage_row *const *)right;
    int order = ORDER(b->count - b->approved, a->count - a->approved) ?: ORDER(b->count, a->count);
    order = order ?: text_order(a->name, b->name) ?: text_order(a->host_id, b->host_id);
    return order ?: text_order(a->user, b->user);
}

static void add_rows(struct call *call, const struct usage *usage, const char *key, bool totals,
                     size_t limit) {
    json_t *list = json_array();
    size_t count = 0;
    for (size_t i = 0; i < usage->count; i++)
        if (totals == (usage->rows[i] == usage->rows[i]->total) && count++ < limit)
            json_array_append_new(list, usage_to_json(usage->rows[i]));
    record_set(call->reply, key, list);
    record_set_count(call->reply, arena_printf(&call->arena, "%s_total", key), count);
}

static json_t *date_json(nanos time) {
    char text[WORDS_SIZE];
    return json_sprintf("%.10s", words_time(time, text));
}

static json_t *days_json(const struct usage_row *days, size_t count, nanos first) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_pack("{s:o, s:I, s:I, s:I, s:I}", "day",
                                              date_json(first + (nanos)i * DAY), "count",
                                              (json_int_t)days[i].count, "approved",
                                              (json_int_t)days[i].approved, "bytes_out",
                                              (json_int_t)days[i].bytes_out, "unapproved_bytes_out",
                                              (json_int_t)days[i].unapproved_bytes_out));
    return list;
}

unsigned api_get_usage(struct call *call) {
    struct query query;
    size_t days = USUAL_DAYS, limit = USUAL_ROWS;
    if (!api_query(call, &query) || !api_number(call, "days", MOST_DAYS, &days) ||
        !api_number(call, "limit", MOST_ROWS, &limit))
        return MHD_HTTP_BAD_REQUEST;
    days = MAX(days, 1);
    query.until = last_day(call->book);
    query.since = query.until - (nanos)(days - 1) * DAY;
    struct usage_query wanted = {.query = &query,
                                 .kind = api_parameter(call, "kind") ?: "agent",
                                 .name = api_parameter(call, "name"),
                                 .days = arena_alloc(&call->arena, days * sizeof *wanted.days)};
    if (!is_choice(USAGE_KINDS, wanted.kind))
        return api_refuse(call, MHD_HTTP_BAD_REQUEST, "the kind is one of:" USAGE_KINDS);
    struct usage usage = {0};
    usage_count(&usage, call->book, &wanted);
    record_set(call->reply, "since", date_json(query.since));
    record_set(call->reply, "until", date_json(query.until));
    record_set(call->reply, "total", usage.count ? usage_to_json(&usage.all) : NULL);
    record_set(call->reply, "days", days_json(wanted.days, days, query.since));
    bool rare_first = text_equal(wanted.kind, "mcp-server");
    if (rare_first)
        add_rows(call, &usage, "names", true, limit);
    if (usage.count)
        qsort(usage.rows, usage.count, sizeof(struct usage_row *), by_unapproved);
    if (!rare_first)
        add_rows(call, &usage, "names", true, limit);
    add_rows(call, &usage, "people", false, limit);
    usage_free(&usage);
    return MHD_HTTP_OK;
}

unsigned api_get_approvals(struct call *call) {
    const struct allowance_entry *entries = allowance_entries(call->book, &call->arena);
    json_t *list = json_array();
    for (size_t i = 0; i < call->book->approval_count; i++)
        json_array_append_new(list, allowance_to_json(&entries[i]));
    record_set(call->reply, "approvals", list);
    return MHD_HTTP_OK;
}

static json_t *sensors_json(const struct casebook *book) {
    json_t *list = json_array();
    for (void *at = json_object_iter(book->sensors); at;
         at = json_object_iter_next(book->sensors, at)) {
        json_t *sensor = json_deep_copy(json_object_iter_value(at));
        struct record_view view = view_record(sensor, NULL);
        if (text_equal(view.state, "running") && view.time < clock_wall() - SENSOR_SILENT_AFTER)
            record_set(sensor, "state", json_string("silent"));
        json_array_append_new(list, sensor);
    }
    return list;
}

static void add_blind_spots(struct call *call) {
    json_t *counts = json_object();
    size_t sessions = 0;
    TABLE_EACH(struct case_session, session, &call->book->sessions) {
        if (case_is_superseded(session))
            continue;
        sessions++;
        VIEW_EACH(name, session->blind_spots)
            record_set(counts, *name, json_integer(record_number(counts, *name) + 1));
    }
    record_set(call->reply, "blind_spots", counts);
    record_set_count(call->reply, "sessions", sessions);
}

unsigned api_get_coverage(struct call *call) {
    record_set(call->reply, "sensors", sensors_json(call->book));
    add_blind_spots(call);
    /* The casebook does not hold the hosts, so they are left out while the store is away. */
    const struct casebook *book = call->book;
    struct error unused;
    if (book->store && !*call->console->trouble.text)
        record_set_known(call->reply, "hosts",
                         blind_hosts(book->store, book->config, clock_wall(), &unused));
    return MHD_HTTP_OK;
}
