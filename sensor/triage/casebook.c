#include "sensor/triage/casebook.h"

#include "parsers/base/text.h"
#include "sensor/alerts/prevalence.h"
#include "sensor/store/redis.h"

enum { SHORTEST_ID = 4, LONGEST_ID = 64 };

struct visit {
    struct casebook *book;
    const char *id_start;
    record_fn *each;
    void *context;
    bool failed;
};

bool casebook_fail(const struct casebook *book, struct error *error) {
    return error_set(error, "%s", book->store->ops->last_error(book->store));
}

static bool visit_document(void *context, json_t *record) {
    const struct visit *visit = context;
    const char *id = record_text(record, "id");
    return !id || !text_starts(id, visit->id_start) || visit->each(visit->context, record);
}

static bool each_document(struct casebook *book, const char *type, const char *id_start,
                          record_fn *each, void *context, struct error *error) {
    struct visit visit = {book, id_start, each, context, false};
    enum store_status status =
        book->path ? book->store->ops->documents(book->store, type, visit_document, &visit)
                   : redis_store_find(book->store, type, id_start, visit_document, &visit);
    return status == STORE_OK || casebook_fail(book, error);
}

static bool add_to_trail(void *trails, json_t *audit) {
    const char *session = record_text(audit, "session");
    if (!session)
        return true;
    if (!json_object_get(trails, session))
        record_set(trails, session, json_array());
    json_t *trail = json_object_get(trails, session);
    size_t place = json_array_size(trail);
    while (place &&
           record_time(json_array_get(trail, place - 1), "time") > record_time(audit, "time"))
        place--;
    json_array_insert(trail, place, audit);
    return true;
}

static bool connect_to_redis(struct casebook *book, bool *bad_settings, struct error *error) {
    book->store = redis_store_new(book->config, error);
    *bad_settings = !book->store;
    return book->store && redis_store_check(book->store, error) == STORE_OK;
}

bool casebook_open(struct casebook *book, const struct config *config, const char *path,
                   bool *bad_settings, struct error *error) {
    *book = (struct casebook){.config = config,
                              .path = path,
                              .trails = json_object(),
                              .corrections = json_object(),
                              .spreads = json_object()};
    *bad_settings = false;
    return (path ? casebook_read_file(book, error) : connect_to_redis(book, bad_settings, error)) &&
           each_document(book, "audit", "", add_to_trail, book->trails, error);
}

void casebook_close(struct casebook *book) {
    if (book->store)
        book->store->ops->free(book->store);
    json_decref(book->trails);
    json_decref(book->corrections);
    json_decref(book->spreads);
    table_free(&book->prevalence);
}

const json_t *casebook_trail(const struct casebook *book, const json_t *session) {
    return json_object_get(book->trails, record_text(session, "id"));
}

/* A stored session has the prevalence of its last change. A saved one may count hosts that the
 * file leaves out. */
static bool update_prevalence(struct casebook *book, json_t *session) {
    const char *agent = record_text(session, "agent"), *host = record_text(session, "host_id");
    if (!agent || !host)
        return true;
    struct prevalence *now = table_get(&book->prevalence, agent, strlen(agent), sizeof *now, NULL);
    if (!now->hosts &&
        book->store->ops->prevalence(book->store, agent, host, TIME_MAX, now) != STORE_OK)
        return false;
    const json_t *then = json_object_get(session, "prevalence");
    int64_t saved_hosts = record_number(book->spreads, agent);
    nanos first_seen = record_time(then, "first_seen") ?: TIME_MAX;
    record_set(session, "prevalence",
               prevalence_json((uint64_t)MAX((int64_t)now->hosts, saved_hosts),
                               MIN(now->first_seen, first_seen)));
    return true;
}

static void copy_field(json_t *to, const char *to_key, const json_t *from, const char *from_key) {
    record_set(to, to_key, json_incref(json_object_get(from, from_key)));
}

static void apply_correction(const json_t *correction, json_t *session) {
    static const char *const lowered[] = {"stage", "verdict", "severity", "route", "summary"};
    if (record_text(correction, "stage")) {
        for (size_t i = 0; i < COUNT(lowered); i++)
            copy_field(session, lowered[i], correction, lowered[i]);
        record_set(session, "reason", json_null());
    } else if (correction) {
        record_set(session, "state", json_string("superseded"));
        copy_field(session, "superseded_by", correction, "superseded_by");
    }
}

/* A closing holds until the session raises another alert. */
static void apply_trail(const json_t *trail, json_t *session) {
    const json_t *closing = NULL;
    bool isolated = false;
    for (size_t i = 0; i < json_array_size(trail); i++) {
        const json_t *audit = json_array_get(trail, i);
        const char *action = record_text(audit, "action");
        closing = text_equal(action, "close") ? audit : closing;
        isolated |= text_equal(action, "isolate") &&
                    text_equal(record_text(json_object_get(audit, "details"), "result"), "done");
    }
    const json_t *details = json_object_get(closing, "details");
    bool closed =
        closing && record_number(session, "revision") <= record_number(details, "revision");
    const char *status = closed ? "closed" : closing ? "reopened" : isolated ? "isolated" : "open";
    json_t *triage = json_pack("{s:s, s:b}", "status", status, "isolated", isolated);
    if (closed) {
        copy_field(triage, "by", closing, "actor");
        copy_field(triage, "time", closing, "time");
        copy_field(triage, "note", details, "note");
        copy_field(triage, "sensor_verdict", session, "verdict");
        copy_field(session, "verdict", closing, "verdict");
    }
    record_set(session, "triage", triage);
}

static bool visit_session(void *context, json_t *session) {
    struct visit *visit = context;
    struct casebook *book = visit->book;
    apply_correction(json_object_get(book->corrections, record_text(session, "id")), session);
    if (!json_object_get(session, "triage")) /* saved from a triage command */
        apply_trail(casebook_trail(book, session), session);
    visit->failed = !update_prevalence(book, session);
    return !visit->failed && visit->each(visit->context, session);
}

static bool each_session(struct casebook *book, const char *id_start, record_fn *each,
                         void *context, struct error *error) {
    struct visit visit = {book, id_start, each, context, false};
    return each_document(book, "session", id_start, visit_session, &visit, error) &&
           (!visit.failed || casebook_fail(book, error));
}

bool casebook_sessions(struct casebook *book, record_fn *each, void *context, struct error *error) {
    return each_session(book, "", each, context, error);
}

bool casebook_inventories(struct casebook *book, record_fn *each, void *context,
                          struct error *error) {
    return each_document(book, "inventory", "", each, context, error);
}

static bool keep_by_session(void *found, json_t *record) {
    const char *session = record_text(record, "session");
    if (session)
        json_object_set(found, session, record);
    return true;
}

static bool is_id(const char *text) {
    size_t length = strspn(text, "0123456789abcdef");
    return !text[length] && length >= SHORTEST_ID && length <= LONGEST_ID;
}

/* Fills `found` with the sessions that the id leads to, by their own ids. */
static bool look_up(struct casebook *book, const char *id, json_t *found, struct error *error) {
    json_t *pointers = json_object();
    bool read = each_session(book, id, keep_by_session, found, error) &&
                each_document(book, POINTER_DOCUMENT, id, keep_by_session, pointers, error);
    for (void *at = json_object_iter(pointers); read && at;
         at = json_object_iter_next(pointers, at))
        if (is_id(json_object_iter_key(at)))
            read = each_session(book, json_object_iter_key(at), keep_by_session, found, error);
    json_decref(pointers);
    return read;
}

json_t *casebook_session(struct casebook *book, const char *id, struct error *error) {
    if (!is_id(id)) {
        error_set(error,
                  "\"%s\" is no id; give at least %d hex digits of a session's or an alert's", id,
                  SHORTEST_ID);
        return NULL;
    }
    json_t *found = json_object(), *session = NULL;
    if (look_up(book, id, found, error)) {
        size_t count = json_object_size(found);
        if (count == 1)
            session = json_incref(json_object_iter_value(json_object_iter(found)));
        else if (count)
            error_set(error, "%zu sessions fit %s; give more of the id", count, id);
        else
            error_set(error, "%s has no session or alert %s; see 'agenttap sessions'",
                      book->path ?: "Redis", id);
    }
    json_decref(found);
    return session;
}

const char *case_status(const json_t *session) {
    return record_text(json_object_get(session, "triage"), "status") ?: "open";
}

bool case_is_superseded(const json_t *session) {
    return text_equal(record_text(session, "state"), "superseded");
}

bool case_needs_a_person(const json_t *session) {
    return !case_is_superseded(session) && !text_equal(case_status(session), "closed") &&
           !text_equal(record_text(session, "route"), "close");
}
