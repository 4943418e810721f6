#include "sensor/cases/index.h"

#include <stdlib.h>

#include "parsers/base/memory.h"
#include "sensor/base/clock.h"
#include "sensor/engine/alerts/daily.h"

const char *index_text(struct casebook *book, const char *text) {
    return text ? table_key(table_get(&book->texts, text, strlen(text), 0, NULL)) : NULL;
}

/* Changes the items of `list`. */
static struct text_list index_list(struct casebook *book, struct text_list list) {
    if (!list.count)
        return (struct text_list){0};
    for (size_t i = 0; i < list.count; i++)
        list.items[i] = index_text(book, list.items[i]);
    size_t size = list.count * sizeof *list.items;
    struct text_list *kept = table_get(&book->lists, list.items, size, sizeof *kept, NULL);
    if (!kept->count)
        *kept = (struct text_list){arena_copy(&book->arena, list.items, size), list.count};
    return *kept;
}

struct subject *index_subject(struct casebook *book, const struct record_view *view) {
    struct subject who = {.host = index_text(book, view->host ?: ""),
                          .host_id = index_text(book, view->host_id ?: ""),
                          .host_known_from = index_text(book, view->host_known_from),
                          .user = index_text(book, view->user),
                          .agent = index_text(book, view->agent),
                          .providers = index_list(book, view->providers),
                          .mcp_servers = index_list(book, view->mcp_servers)};
    bool added;
    struct subject *kept =
        table_get(&book->subjects, &who, offsetof(struct subject, candidates), sizeof who, &added);
    if (added)
        *kept = who;
    return kept;
}

size_t index_shared_count(const struct casebook *book) {
    return book->texts.count + book->lists.count + book->subjects.count + book->decisions.count;
}

static void leave_case(struct casebook *book, struct case_session *session) {
    *session->link = session->next;
    if (session->next)
        session->next->link = session->link;
    if (!session->file->sessions)
        table_remove(&book->cases, session->file);
    free(session->summary);
    free(session->daily);
}

static void join_case(struct casebook *book, struct case_session *session, const char *group) {
    struct case_file *file = table_get(&book->cases, group, strlen(group), sizeof *file, NULL);
    file->id = table_key(file);
    session->file = file;
    session->link = &file->sessions;
    session->next = file->sessions;
    if (session->next)
        session->next->link = &session->next;
    file->sessions = session;
}

/* An alert, or a record of the first release, has no `daily`. All of it counts on its first day. */
static void keep_daily(struct casebook *book, struct case_session *session,
                       const struct record_view *view) {
    struct text_list providers = session->who->providers;
    struct daily_view whole = {.day = view->start - view->start % DAY,
                               .provider = providers.count == 1 ? providers.items[0] : NULL,
                               .bytes_out = view->bytes_out,
                               .bytes_in = view->bytes_in};
    session->daily_count = MAX(view->daily.count, 1);
    session->daily = must_alloc(session->daily_count * sizeof whole);
    for (size_t i = 0; i < session->daily_count; i++) {
        session->daily[i] = view->daily.count ? view->daily.items[i] : whole;
        session->daily[i].provider = index_text(book, session->daily[i].provider);
    }
}

static struct outcome recorded_outcome(struct casebook *book, const struct record_view *view) {
    return (struct outcome){.status = case_status_named(view->triage.status),
                            .verdict = index_text(book, view->verdict),
                            .route = index_text(book, view->route),
                            .severity = view->severity,
                            .approved = json_is_object(view->approval.json),
                            .isolated = view->triage.isolated};
}

static void put_session(struct casebook *book, const char *id, const json_t *record) {
    struct case_session *session = table_find(&book->sessions, id, strlen(id));
    if (session)
        leave_case(book, session);
    if (!record) {
        if (session)
            table_remove(&book->sessions, session);
        return;
    }
    struct arena arena = {0};
    struct record_view view = view_record(record, &arena);
    nanos alerted = session && view.revision <= session->revision ? session->alerted : clock_wall();
    session = table_get(&book->sessions, id, strlen(id), sizeof *session, NULL);
    *session = (struct case_session){.id = table_key(session),
                                     .state = index_text(book, view.state),
                                     .stage = index_text(book, view.stage),
                                     .summary = must_strdup(view.summary ?: ""),
                                     .who = index_subject(book, &view),
                                     .addresses = index_list(book, view.addresses),
                                     .blind_spots = index_list(book, view.blind_spots),
                                     .start = view.start,
                                     .last_seen = view.last_seen,
                                     .revision = view.revision,
                                     .alerted = alerted,
                                     .nearest_approval = index_text(book, view.nearest_approval.id),
                                     .recorded = recorded_outcome(book, &view),
                                     .has_triage = view.triage.status != NULL};
    VIEW_EACH(name, view.signals)
        session->signals |= SIGNAL_BIT(signal_named(*name));
    keep_daily(book, session, &view);
    join_case(book, session, view.group ?: id);
    arena_free(&arena);
}

void index_put(struct casebook *book, const char *type, const char *id, const json_t *record) {
    if (text_equal(type, "session"))
        put_session(book, id, record);
    else if (text_equal(type, "audit"))
        index_decision(book, id, record);
    else if (text_equal(type, "inventory") || text_equal(type, DAILY_DOCUMENT))
        index_usage(book, id, record);
    else if (text_equal(type, SENSOR_DOCUMENT) && record)
        json_object_set(book->sensors, id, (json_t *)record);
    else if (text_equal(type, SENSOR_DOCUMENT))
        json_object_del(book->sensors, id);
}

void index_free(struct casebook *book) {
    TABLE_EACH(struct case_session, session, &book->sessions)
        leave_case(book, session);
    TABLE_EACH(struct usage_source, source, &book->usage)
        index_usage(book, table_key(source), NULL);
    struct table *tables[] = {&book->sessions, &book->cases,      &book->decisions,
                              &book->trails,   &book->isolations, &book->usage,
                              &book->texts,    &book->lists,      &book->subjects,
                              &book->saved,    &book->prevalence, &book->saved_pointers};
    for (size_t i = 0; i < COUNT(tables); i++)
        table_free(tables[i]);
    json_decref(book->sensors);
    arena_free(&book->arena);
}
