/* Reading the queue, a case and its files. */
#include "sensor/cases/isolation.h"
#include "sensor/output/report/page.h"
#include "sensor/service/console/api.h"

enum {
    USUAL_PAGE = 50,
    LARGEST_PAGE = 1000,
    MOST_CHOICES = 200,
    TRAIL_SHOWN = 100,
    SESSIONS_IN_A_REPORT = 500
};

struct paging {
    size_t offset, limit;
};

static bool read_paging(struct call *call, struct paging *out) {
    *out = (struct paging){0, USUAL_PAGE};
    return api_number(call, "offset", INT32_MAX, &out->offset) &&
           api_number(call, "limit", LARGEST_PAGE, &out->limit);
}

static size_t end_of_page(struct paging paging, size_t count) {
    return MIN(paging.offset + paging.limit, count);
}

static json_t *new_list(json_t *object, const char *key) {
    record_set(object, key, json_array());
    return json_object_get(object, key);
}

static json_t *queue_figures(struct call *call, size_t isolated_hosts) {
    struct case_list queue =
        query_cases(call->book, &(struct query){.pending = true}, &call->arena);
    size_t sessions = 0, critical = 0, to_isolate = 0, mine = 0, unassigned = 0;
    VIEW_EACH(summary, queue) {
        const char *assignee = casebook_assignee(call->book, summary->file);
        sessions += summary->pending;
        critical += summary->lead->outcome.severity == SEVERITY_CRITICAL;
        to_isolate += summary->to_isolate;
        mine += assignee && strcasecmp(assignee, call->visitor.name) == 0;
        unassigned += !assignee;
    }
    json_t *figures = json_object();
    record_set_count(figures, "pending", queue.count);
    record_set_count(figures, "pending_sessions", sessions);
    record_set_count(figures, "critical", critical);
    record_set_count(figures, "to_isolate", to_isolate);
    record_set_count(figures, "mine", mine);
    record_set_count(figures, "unassigned", unassigned);
    record_set_count(figures, "isolated_hosts", isolated_hosts);
    return figures;
}

/* The casebook shares equal texts, so their addresses tell them apart. */
static void offer(json_t *list, struct table *seen, const char *name) {
    const void *key[] = {list, name};
    bool added = false;
    if (name && json_array_size(list) < MOST_CHOICES)
        table_get(seen, key, sizeof key, 0, &added);
    if (added)
        json_array_append_new(list, json_text(name));
}

static json_t *choices_of(const struct casebook *book) {
    json_t *choices = json_object(), *agents = new_list(choices, "agent"),
           *providers = new_list(choices, "provider"), *servers = new_list(choices, "mcp"),
           *assignees = new_list(choices, "assignee");
    struct table seen = {0};
    TABLE_EACH(struct subject, who, &book->subjects) {
        offer(agents, &seen, who->agent);
        VIEW_EACH(name, who->providers)
            offer(providers, &seen, *name);
        VIEW_EACH(name, who->mcp_servers)
            offer(servers, &seen, *name);
    }
    TABLE_EACH(struct case_file, file, &book->cases)
        offer(assignees, &seen, casebook_assignee(book, file));
    table_free(&seen);
    return choices;
}

unsigned api_get_cases(struct call *call) {
    struct query query;
    struct paging paging;
    if (!api_query(call, &query) || !read_paging(call, &paging))
        return MHD_HTTP_BAD_REQUEST;
    if (query.isolated) {
        json_t *isolations = isolated_hosts(call->book, &call->error);
        if (!isolations)
            return MHD_HTTP_SERVICE_UNAVAILABLE;
        record_set(call->reply, "isolations", isolations);
    }
    struct case_list cases = query_cases(call->book, &query, &call->arena);
    json_t *list = new_list(call->reply, "cases");
    for (size_t i = paging.offset; i < end_of_page(paging, cases.count); i++)
        json_array_append_new(list, case_to_json(call->book, &cases.items[i]));
    size_t pending = 0, isolated = 0;
    VIEW_EACH(summary, cases)
        pending += summary->pending;
    TABLE_EACH(struct decisions, trail, &call->book->isolations)
        isolated += casebook_is_isolated(call->book, table_key(trail));
    record_set_count(call->reply, "total", cases.count);
    record_set_count(call->reply, "pending_sessions", pending);
    record_set(call->reply, "queue", queue_figures(call, isolated));
    record_set(call->reply, "choices", choices_of(call->book));
    return MHD_HTTP_OK;
}

/* One that has just expired is left out. */
static bool add_records(struct call *call, struct session_list sessions, struct paging paging,
                        json_t *list) {
    for (size_t i = paging.offset; i < end_of_page(paging, sessions.count); i++) {
        json_t *record = casebook_record(call->book, sessions.items[i], &call->error);
        if (record)
            json_array_append_new(list, record);
        else if (call->book->store_failed)
            return false;
    }
    return true;
}

unsigned api_get_sessions(struct call *call) {
    struct query query;
    struct paging paging;
    if (!api_query(call, &query) || !read_paging(call, &paging))
        return MHD_HTTP_BAD_REQUEST;
    struct session_list sessions = query_sessions(call->book, &query, NULL, &call->arena);
    record_set_count(call->reply, "total", sessions.count);
    return add_records(call, sessions, paging, new_list(call->reply, "sessions"))
               ? MHD_HTTP_OK
               : MHD_HTTP_SERVICE_UNAVAILABLE;
}

struct whole_case {
    struct case_target target;
    struct case_summary summary;
    struct session_list sessions;
    struct decisions trail;
};

static bool read_case(struct call *call, struct whole_case *out) {
    if (!api_target(call, api_parameter(call, "session"), &out->target))
        return false;
    const struct case_file *file = out->target.file;
    struct query query = {0};
    if (!query_case(call->book, &query, file).lead)
        query.wanted[BY_STATE] = "superseded";
    out->summary = query_case(call->book, &query, file);
    out->sessions = query_sessions(call->book, &query, file, &call->arena);
    out->trail =
        casebook_trail(call->book, (struct case_target){out->target.file, NULL}, &call->arena);
    return true;
}

static json_t *session_in_brief(const struct case_session *session) {
    const struct outcome *outcome = &session->outcome;
    return json_pack("{s:o, s:o, s:s, s:o, s:o, s:s, s:b}", "id", json_text(session->id), "start",
                     json_time(session->start), "severity", severity_name(outcome->severity),
                     "verdict", json_text(outcome->verdict), "route", json_text(outcome->route),
                     "status", case_status_name(outcome->status), "pending", outcome->pending);
}

/* The closings of one act show as one, which says how many it stands for. */
static bool add_trail(struct call *call, struct decisions trail, size_t most, json_t *list,
                      size_t *acts) {
    *acts = 0;
    for (size_t end = trail.count, start; end > 0; end = start) {
        const char *batch = trail.items[end - 1]->batch;
        for (start = end - 1; batch && start > 0 && trail.items[start - 1]->batch == batch;)
            start--;
        if (++*acts > most)
            continue;
        json_t *audit =
            casebook_document(call->book, "audit", trail.items[start]->id, &call->error);
        if (call->book->store_failed)
            return false;
        if (audit && batch)
            record_set_count(audit_details(audit), "sessions_closed", end - start);
        if (audit)
            json_array_insert_new(list, 0, audit);
    }
    return true;
}

/* Those that an approval of the case would name. */
static json_t *pending_providers(struct session_list sessions) {
    json_t *names = json_array();
    struct table seen = {0};
    VIEW_EACH(session, sessions)
        if ((*session)->outcome.pending)
            VIEW_EACH(name, (*session)->who->providers)
                offer(names, &seen, *name);
    table_free(&seen);
    return names;
}

unsigned api_get_case(struct call *call) {
    struct paging paging;
    struct whole_case whole;
    if (!read_paging(call, &paging))
        return MHD_HTTP_BAD_REQUEST;
    if (!read_case(call, &whole))
        return MHD_HTTP_NOT_FOUND;
    struct case_session *chosen = whole.target.session ?: whole.summary.lead;
    json_t *record = casebook_record(call->book, chosen, &call->error), *reply = call->reply;
    if (!record)
        return MHD_HTTP_NOT_FOUND;
    record_set(reply, "session", record);
    record_set(reply, "host_doubt", json_text(isolation_doubt(chosen)));
    record_set(reply, "case", case_to_json(call->book, &whole.summary));
    record_set(reply, "providers", pending_providers(whole.sessions));
    json_t *list = new_list(reply, "sessions");
    for (size_t i = paging.offset; i < end_of_page(paging, whole.sessions.count); i++)
        json_array_append_new(list, session_in_brief(whole.sessions.items[i]));
    size_t acts;
    if (!add_trail(call, whole.trail, TRAIL_SHOWN, new_list(reply, "trail"), &acts))
        return MHD_HTTP_SERVICE_UNAVAILABLE;
    record_set_count(reply, "trail_total", acts);
    return MHD_HTTP_OK;
}

/* The id of saved output may hold anything, and this goes into a header. */
static void name_file(struct call *call, const char *id, const char *suffix, const char *type) {
    call->file_name =
        arena_printf(&call->arena, "case-%.*s.%s", (int)strspn(id, "0123456789abcdef"), id, suffix);
    call->file_type = type;
}

unsigned api_get_report(struct call *call) {
    struct whole_case whole;
    if (!read_case(call, &whole))
        return MHD_HTTP_NOT_FOUND;
    json_t *records = new_list(call->reply, "records");
    size_t acts;
    if (!add_trail(call, whole.trail, SIZE_MAX, records, &acts) ||
        !add_records(call, whole.sessions, (struct paging){0, SESSIONS_IN_A_REPORT}, records))
        return MHD_HTTP_SERVICE_UNAVAILABLE;
    json_array_append_new(records, case_to_json(call->book, &whole.summary));
    if (!page_of_records(call->book->rules, records, &call->file))
        return api_refuse(call, MHD_HTTP_INTERNAL_SERVER_ERROR, "out of memory");
    name_file(call, whole.target.file->id, "html", "text/html; charset=utf-8");
    return MHD_HTTP_OK;
}

static void move_to_file(struct call *call, json_t *records) {
    for (size_t i = 0; i < json_array_size(records); i++) {
        record_dump(json_array_get(records, i), &call->file);
        buffer_add_char(&call->file, '\n');
    }
    json_array_clear(records);
}

unsigned api_get_records(struct call *call) {
    struct whole_case whole;
    if (!read_case(call, &whole))
        return MHD_HTTP_NOT_FOUND;
    json_t *records = new_list(call->reply, "records");
    for (size_t i = 0; i < whole.sessions.count; i++) {
        if (!add_records(call, whole.sessions, (struct paging){i, 1}, records))
            return MHD_HTTP_SERVICE_UNAVAILABLE;
        move_to_file(call, records);
    }
    if (!casebook_audits(call->book, whole.trail, records, &call->error))
        return MHD_HTTP_SERVICE_UNAVAILABLE;
    move_to_file(call, records);
    name_file(call, whole.target.file->id, "jsonl", "application/x-ndjson");
    return MHD_HTTP_OK;
}
