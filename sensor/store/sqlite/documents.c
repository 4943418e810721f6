/* Documents and sightings. Lists are read a page at a time and then handed out, so that a slow
 * reader does not keep the log from being reused. */
#include "sensor/store/sqlite/internal.h"

enum { PAGE = 200, EXPIRY_BATCH = 1000 };
#define DELETIONS_KEPT DAY

struct document_row {
    int64_t serial;
    const char *type, *id, *text; /* `text` is NULL for a deleted one */
};

struct document_page {
    struct document_row rows[PAGE];
    size_t count;
    struct arena arena;
};

/* An analyst's config need not say how long the sensor keeps things. */
static nanos lookback_of(struct sqlite_store *store) {
    if (store->database.mode != DATABASE_EXISTING)
        return store->lookback;
    return sqlite_setting(store, "lookback") ?: store->lookback;
}

static void put_document(struct sqlite_store *store, struct store_document document) {
    if (!document.record &&
        !database_run(&store->database,
                      "SELECT record NOT NULL FROM documents WHERE type = ? AND id = ?", "tt",
                      document.type, document.id))
        return;
    nanos lifetime = document.record ? document.lifetime ?: lookback_of(store) : DELETIONS_KEPT;
    database_run(&store->database, "REPLACE INTO documents VALUES (NULL, ?, ?, ?, ?)", "ttij",
                 document.type, document.id, sqlite_now(store) + MIN(lifetime, TIME_MAX),
                 document.record);
}

void sqlite_put_documents(struct sqlite_store *store, const struct store_document *documents,
                          size_t count, const json_t *messages) {
    for (size_t i = 0; i < count; i++)
        put_document(store, documents[i]);
    if (store->database.mode == DATABASE_TEMPORARY) /* no analyst will look */
        return;
    for (size_t i = 0; i < json_array_size(messages); i++) {
        json_t *pointer = pointer_to_session(json_array_get(messages, i));
        if (pointer)
            put_document(store, (struct store_document){POINTER_DOCUMENT,
                                                        record_text(pointer, "id"), pointer, 0});
        json_decref(pointer);
    }
}

/* Rounding `last` up to the hour spares most commits this write. */
void sqlite_put_sighting(struct sqlite_store *store, const struct store_sighting *sighting) {
    database_run(
        &store->database,
        "INSERT INTO sightings VALUES (?1, ?2, ?3, ?4) ON CONFLICT (agent, host) DO UPDATE "
        "SET first = min(first, ?3), last = max(last, ?4) WHERE ?3 < first OR ?4 > last",
        "ttii", sighting->agent, sighting->host_id, sighting->first,
        sighting->last - sighting->last % HOUR + HOUR);
}

bool sqlite_expire_documents(struct sqlite_store *store) {
    struct database *database = &store->database;
    database_run(database, "DELETE FROM sightings WHERE last < ?", "i",
                 store->now - store->lookback);
    database_run(database,
                 "REPLACE INTO documents SELECT NULL, type, id, ?2, NULL FROM documents "
                 "WHERE expires < ?1 AND record NOT NULL LIMIT ?3",
                 "iii", store->now, store->now + DELETIONS_KEPT, (int64_t)EXPIRY_BATCH);
    if (database_changed_rows(database) == EXPIRY_BATCH)
        return false;
    int64_t newest = database_run(
        database,
        "SELECT max(serial) FROM documents INDEXED BY documents_by_expiry WHERE expires < ?", "i",
        store->now);
    if (newest) {
        database_run(database, "DELETE FROM documents WHERE expires < ?", "i", store->now);
        database_run(database,
                     "UPDATE settings SET value = max(value, ?) WHERE name = 'changes_from'", "i",
                     newest);
    }
    return true;
}

/* The query gives serial, type, id and record, and has a limit of PAGE. */
static void read_page(struct database *database, sqlite3_stmt *query, struct document_page *page) {
    struct arena *arena = &page->arena;
    arena_reset(arena);
    for (page->count = 0; database_row(database, query); page->count++)
        page->rows[page->count] =
            (struct document_row){sqlite3_column_int64(query, 0), column_text(query, 1, arena),
                                  column_text(query, 2, arena), column_text(query, 3, arena)};
}

static json_t *record_of(const struct document_row *row) {
    return row->text ? json_loads(row->text, 0, NULL) : NULL;
}

enum store_status sqlite_documents(struct store *base, const char *type, const char *id_start,
                                   record_fn *each, void *context) {
    struct database *database = &sqlite_store_of(base)->database;
    struct document_page page = {0};
    struct arena arena = {0};
    const char *from = id_start, *to = arena_printf(&arena, "%s\xff", id_start);
    enum store_status status = STORE_OK;
    for (bool wanted = true; wanted;) {
        read_page(database,
                  database_query(database,
                                 "SELECT serial, type, id, record FROM documents WHERE type = ? "
                                 "AND id >= ? AND id < ? ORDER BY id LIMIT ?",
                                 "ttti", type, from, to, (int64_t)PAGE),
                  &page);
        status = database_status(database);
        for (size_t i = 0; wanted && i < page.count; i++) {
            json_t *record = record_of(&page.rows[i]);
            wanted = !record || each(context, record);
            json_decref(record);
        }
        wanted &= status == STORE_OK && page.count == PAGE;
        if (wanted)
            from = arena_printf(&arena, "%s\x01", page.rows[PAGE - 1].id);
    }
    arena_free(&page.arena);
    arena_free(&arena);
    return status;
}

enum store_status sqlite_document(struct store *base, const char *type, const char *id,
                                  json_t **out) {
    struct database *database = &sqlite_store_of(base)->database;
    *out = NULL;
    sqlite3_stmt *query = database_query(
        database, "SELECT record FROM documents WHERE type = ? AND id = ? AND record NOT NULL",
        "tt", type, id);
    while (database_row(database, query))
        *out = json_loads((const char *)sqlite3_column_text(query, 0), 0, NULL);
    return database_status(database);
}

enum store_status sqlite_changes(struct store *base, uint64_t *cursor, store_change_fn *each,
                                 void *context) {
    struct sqlite_store *store = sqlite_store_of(base);
    struct database *database = &store->database;
    database_end(database);
    uint64_t oldest = (uint64_t)sqlite_setting(store, "changes_from");
    uint64_t newest = (uint64_t)database_run(
        database, "SELECT seq FROM sqlite_sequence WHERE name = 'documents'", "");
    enum store_status status = database_status(database);
    if (status == STORE_OK && (*cursor < oldest || *cursor > newest)) {
        *cursor = newest;
        return STORE_CONFLICT;
    }
    struct document_page page = {0};
    while (status == STORE_OK && *cursor < newest) {
        read_page(database,
                  database_query(database,
                                 "SELECT serial, type, id, record FROM documents WHERE serial > ? "
                                 "ORDER BY serial LIMIT ?",
                                 "ii", (int64_t)*cursor, (int64_t)PAGE),
                  &page);
        status = database_status(database);
        for (size_t i = 0; i < page.count; i++) {
            json_t *record = record_of(&page.rows[i]);
            each(context, page.rows[i].type, page.rows[i].id, record);
            json_decref(record);
        }
        if (status == STORE_OK)
            *cursor = page.count ? (uint64_t)page.rows[page.count - 1].serial : newest;
    }
    arena_free(&page.arena);
    return status;
}

/* Few hosts first run an agent after `at`, so those are counted and taken from the total. */
enum store_status sqlite_prevalence(struct store *base, const char *agent, const char *host_id,
                                    nanos at, struct prevalence *out) {
    struct database *database = &sqlite_store_of(base)->database;
    *out = (struct prevalence){.hosts = 1, .first_seen = at};
    sqlite3_stmt *query = database_query(
        database,
        "SELECT hosts - (SELECT count(*) FROM sightings WHERE agent = ?1 AND first > ?3)"
        "  + (NOT EXISTS (SELECT 1 FROM sightings WHERE agent = ?1 AND host = ?2 AND first <= ?3)),"
        "  min(?3, (SELECT min(first) FROM sightings WHERE agent = ?1)) "
        "FROM agents WHERE agent = ?1 AND hosts > 0",
        "tti", agent, host_id, at);
    while (database_row(database, query))
        *out = (struct prevalence){(uint64_t)sqlite3_column_int64(query, 0),
                                   sqlite3_column_int64(query, 1)};
    return database_status(database);
}
