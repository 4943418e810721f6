#include "sensor/cases/casebook.h"

#include "sensor/cases/index.h"
#include "sensor/engine/alerts/daily.h"
#include "sensor/store/open.h"

enum { SHORTEST_ID = 4, UNMISTAKABLE_ID = 8, LONGEST_ID = 64, SPARE_ENTRIES = 200000 };

struct loading {
    struct casebook *book;
    const char *type;
};

bool casebook_fail(struct casebook *book, struct error *error) {
    book->store_failed = true;
    return error_set(error, "%s", book->store->ops->last_error(book->store));
}

static bool take_document(void *context, json_t *record) {
    const struct loading *loading = context;
    const char *id = record_text(record, "id");
    if (id)
        index_put(loading->book, loading->type, id, record);
    return !loading->book->stop || !*loading->book->stop;
}

static bool load_documents(struct casebook *book, const char *type, const char *id_start,
                           struct error *error) {
    return !book->store ||
           book->store->ops->documents(book->store, type, id_start, take_document,
                                       &(struct loading){book, type}) == STORE_OK ||
           casebook_fail(book, error);
}

/* Takes over `stored`, which may be NULL. */
static void set_approvals(struct casebook *book, json_t *stored) {
    struct arena *arena = &book->approval_arena;
    approval_index_free(&book->approval_index);
    arena_free(arena);
    json_decref(book->stored_approvals);
    book->stored_approvals = json_array();
    book->approvals = NULL;
    book->approval_count = 0;
    for (size_t i = 0; i < json_array_size(stored); i++) {
        struct approval approval;
        struct error cause;
        if (!approval_from_json(json_array_get(stored, i), arena, &approval, &cause)) {
            log_line("a stored approval is left out: %s", cause.text);
            continue;
        }
        ARENA_PUSH(arena, book->approvals, book->approval_count, approval);
        json_array_append(book->stored_approvals, json_array_get(stored, i));
    }
    json_decref(stored);
    for (size_t i = 0; i < book->config->approval_count; i++)
        ARENA_PUSH(arena, book->approvals, book->approval_count, book->config->approvals[i]);
    book->approval_index = approval_index_of(book->approvals, book->approval_count, arena);
    book->approvals_generation++;
    book->generation++;
}

static bool refresh_approvals(struct casebook *book, struct error *error) {
    json_t *stored = NULL;
    if (book->store->ops->approvals(book->store, &stored) != STORE_OK)
        return casebook_fail(book, error);
    if (stored)
        set_approvals(book, stored);
    return true;
}

static void take_change(void *book, const char *type, const char *id, json_t *record) {
    index_put(book, type, id, record);
}

static enum store_status take_changes(struct casebook *book) {
    return book->store->ops->changes(book->store, &book->cursor, take_change, book);
}

bool casebook_open(struct casebook *book, const struct config *config, const struct rules *rules,
                   struct text_list from, bool *bad_settings, struct error *error) {
    *book = (struct casebook){.config = config, .rules = rules, .sensors = json_object()};
    *bad_settings = false;
    set_approvals(book, NULL);
    if (from.count) {
        book->name = from.count == 1 ? from.items[0] : "the saved output";
        book->loaded = true;
        return saved_read(book, from, error);
    }
    book->store = store_open(config, error);
    *bad_settings = !book->store;
    if (!book->store)
        return false;
    book->name = book->store->name;
    /* The cursor is taken first, so that nothing which changes during the load is missed. */
    if (book->store->ops->check(book->store) != STORE_OK || take_changes(book) == STORE_UNAVAILABLE)
        return casebook_fail(book, error);
    return refresh_approvals(book, error) && load_documents(book, "audit", "", error);
}

bool casebook_load(struct casebook *book, struct error *error) {
    if (book->loaded)
        return true;
    book->loaded = load_documents(book, "session", "", error);
    book->shared_at_load = index_shared_count(book);
    return book->loaded;
}

bool casebook_load_usage(struct casebook *book, struct error *error) {
    bool loaded = casebook_load(book, error) && load_documents(book, "inventory", "", error) &&
                  load_documents(book, DAILY_DOCUMENT, "", error) &&
                  load_documents(book, SENSOR_DOCUMENT, "", error);
    book->shared_at_load = index_shared_count(book);
    return loaded;
}

bool casebook_refresh(struct casebook *book, struct error *error) {
    if (!book->store)
        return true;
    table_free(&book->prevalence);
    enum store_status status = take_changes(book);
    if (status == STORE_UNAVAILABLE)
        return casebook_fail(book, error);
    book->outdated |= status == STORE_CONFLICT ||
                      index_shared_count(book) > 2 * book->shared_at_load + SPARE_ENTRIES;
    return refresh_approvals(book, error);
}

void casebook_close(struct casebook *book) {
    if (book->store)
        book->store->ops->free(book->store);
    index_free(book);
    approval_index_free(&book->approval_index);
    arena_free(&book->approval_arena);
    json_decref(book->stored_approvals);
}

json_t *casebook_document(struct casebook *book, const char *type, const char *id,
                          struct error *error) {
    json_t *record = NULL;
    if (!book->store) {
        record = saved_document(book, type, id);
    } else if (book->store->ops->document(book->store, type, id, &record) != STORE_OK) {
        casebook_fail(book, error);
        return NULL;
    }
    if (!record)
        error_set(error, "%s no longer has the %s %s", book->name, type, id);
    return record;
}

static bool is_id(const char *text) {
    size_t length = strspn(text, "0123456789abcdef");
    return !text[length] && length >= SHORTEST_ID && length <= LONGEST_ID;
}

static bool note_pointer(void *sessions, json_t *pointer) {
    const char *session = record_text(pointer, "session");
    if (session && is_id(session))
        table_get(sessions, session, strlen(session), 0, NULL);
    return true;
}

/* Fills `ids` with the sessions that have an alert or a correction whose id starts so. */
static bool follow_pointers(struct casebook *book, const char *start, struct table *ids,
                            struct error *error) {
    TABLE_EACH(struct saved_pointer, pointer, &book->saved_pointers)
        if (text_starts(table_key(pointer), start))
            table_get(ids, pointer->session, strlen(pointer->session), 0, NULL);
    if (book->store && book->store->ops->documents(book->store, POINTER_DOCUMENT, start,
                                                   note_pointer, ids) != STORE_OK)
        return casebook_fail(book, error);
    TABLE_EACH(char, id, ids)
        if (!book->loaded && !load_documents(book, "session", table_key(id), error))
            return false;
    return true;
}

static size_t find_sessions(struct casebook *book, const char *start, const struct table *also,
                            struct case_target *out) {
    size_t count = 0;
    TABLE_EACH(struct case_session, session, &book->sessions)
        if (text_starts(session->id, start) || table_find(also, session->id, strlen(session->id))) {
            *out = (struct case_target){session->file, session};
            count++;
        }
    return count;
}

static size_t find_cases(struct casebook *book, const char *start, struct case_target *out) {
    size_t count = 0;
    TABLE_EACH(struct case_file, file, &book->cases)
        if (text_starts(file->id, start) && !text_equal(file->id, file->sessions->id)) {
            *out = (struct case_target){file, NULL};
            count++;
        }
    return count;
}

static bool find_by_whole_id(struct casebook *book, const char *id, struct case_target *out) {
    if (!book->loaded || strlen(id) != ID_SIZE - 1)
        return false;
    out->session = table_find(&book->sessions, id, strlen(id));
    out->file = out->session ? out->session->file : table_find(&book->cases, id, strlen(id));
    return out->file != NULL;
}

/* A session is looked up in the store by itself. Only to find a case must all sessions be read. */
bool casebook_find(struct casebook *book, const char *id, struct case_target *out,
                   struct error *error) {
    if (!is_id(id))
        return error_set(
            error,
            "\"%s\" is no id; give at least %d hex digits of a case's, a session's or an "
            "alert's",
            id, SHORTEST_ID);
    if (find_by_whole_id(book, id, out))
        return true;
    struct table pointed = {0};
    bool read = (strlen(id) >= UNMISTAKABLE_ID || casebook_load(book, error)) &&
                (book->loaded || load_documents(book, "session", id, error)) &&
                follow_pointers(book, id, &pointed, error);
    size_t sessions = find_sessions(book, id, &pointed, out);
    table_free(&pointed);
    if (!read || (!sessions && !casebook_load(book, error)))
        return false;
    size_t cases = book->loaded ? find_cases(book, id, out) : 0;
    if (sessions + cases > 1)
        return error_set(error, "%zu %s fit %s; give more of the id", sessions + cases,
                         !cases     ? "sessions"
                         : sessions ? "sessions and cases"
                                    : "cases",
                         id);
    return sessions + cases ||
           error_set(error, "%s has no session or alert %s, and no such case; see 'agenttap cases'",
                     book->name, id);
}
