/* Messages on their way to the sinks, and the analyst's decisions that add to them. A message's
 * ticket is its serial. */
#include <stdlib.h>

#include "sensor/store/sqlite/internal.h"

enum { DRAIN_BATCH = 1024, BATCHES_A_DRAIN = 16 };

struct waiting_message {
    int64_t serial;
    const char *text;
};

void sqlite_post(struct sqlite_store *store, const json_t *messages, json_t *tickets) {
    struct database *database = &store->database;
    for (size_t i = 0; i < json_array_size(messages); i++) {
        database_run(database, "INSERT INTO outbox VALUES (NULL, ?)", "j",
                     json_array_get(messages, i));
        if (tickets && !database->failed)
            json_array_append_new(
                tickets, json_sprintf("%lld", sqlite3_last_insert_rowid(database->handle)));
    }
}

/* Returns whether a whole batch was delivered. A message that cannot be read counts as delivered,
 * or it would block the rest. */
static bool deliver_batch(struct sqlite_store *store, record_fn *deliver,
                          bool (*sync)(void *context), void *context) {
    struct database *database = &store->database;
    struct arena arena = {0};
    struct waiting_message *messages = NULL;
    size_t count = 0, delivered = 0;
    sqlite3_stmt *query = database_query(
        database, "SELECT serial, record FROM outbox WHERE serial > ? ORDER BY serial LIMIT ?",
        "ii", store->sent, (int64_t)DRAIN_BATCH);
    while (database_row(database, query))
        ARENA_PUSH(&arena, messages, count,
                   (struct waiting_message){sqlite3_column_int64(query, 0),
                                            column_text(query, 1, &arena)});
    if (count) /* or a power cut could leave an alert sent that the store knows nothing of */
        database_sync(database);
    for (bool taken = !database->failed; taken && delivered < count; delivered += taken) {
        json_t *record = json_loads(messages[delivered].text, 0, NULL);
        taken = !record || deliver(context, record);
        json_decref(record);
    }
    bool safe = delivered && (!sync || sync(context));
    if (safe) {
        store->sent = messages[delivered - 1].serial;
        database_run(database, "DELETE FROM outbox WHERE serial <= ?", "i", store->sent);
    }
    arena_free(&arena);
    return safe && delivered == DRAIN_BATCH;
}

enum store_status sqlite_drain(struct store *base, record_fn *deliver, bool (*sync)(void *context),
                               void *context) {
    struct sqlite_store *store = sqlite_store_of(base);
    bool live = store->database.mode != DATABASE_TEMPORARY; /* and so has other work to do */
    database_end(&store->database);
    for (int batches = 1; deliver_batch(store, deliver, sync, context); batches++)
        if (live && batches == BATCHES_A_DRAIN)
            break;
    return database_status(&store->database);
}

static void change_approval(struct database *database, const char *id, const json_t *approval) {
    if (approval)
        database_run(database, "REPLACE INTO approvals VALUES (?, ?)", "tj", id, approval);
    else
        database_run(database, "DELETE FROM approvals WHERE id = ?", "t", id);
    database_run(database, "UPDATE settings SET value = value + 1 WHERE name = 'approvals'", "");
}

enum store_status sqlite_decide(struct store *base, const struct store_decision *decision,
                                json_t *tickets) {
    struct sqlite_store *store = sqlite_store_of(base);
    struct database *database = &store->database;
    json_t *issued = json_array();
    database_begin(database);
    if (decision->approval_id)
        change_approval(database, decision->approval_id, decision->approval);
    sqlite_put_documents(store, decision->documents, decision->document_count, decision->messages);
    sqlite_post(store, decision->messages, issued);
    for (size_t i = 0; i < decision->wake.count; i++)
        database_run(database,
                     "UPDATE partitions SET version = ?, due = min(due, ?) WHERE name = ?", "iit",
                     ++store->version, sqlite_now(store), decision->wake.items[i]);
    database_end(database);
    database_sync(database);
    if (tickets && !database->failed)
        json_array_extend(tickets, issued);
    json_decref(issued);
    return database_status(database);
}

enum store_status sqlite_approvals(struct store *base, json_t **out) {
    struct sqlite_store *store = sqlite_store_of(base);
    struct database *database = &store->database;
    *out = NULL;
    int64_t changes = sqlite_setting(store, "approvals");
    if (changes == store->approved)
        return database_status(database);
    json_t *approvals = json_array();
    sqlite3_stmt *query =
        database_query(database, "SELECT record FROM approvals ORDER BY record", "");
    while (database_row(database, query))
        json_array_append_new(approvals,
                              json_loads((const char *)sqlite3_column_text(query, 0), 0, NULL));
    if (!database->failed) {
        store->approved = changes;
        *out = json_incref(approvals);
    }
    json_decref(approvals);
    return database_status(database);
}

static int64_t serial_of(const char *ticket) {
    return strtoll(ticket, NULL, 10);
}

enum store_status sqlite_peek(struct store *base, const char *ticket, json_t **out) {
    struct database *database = &sqlite_store_of(base)->database;
    *out = NULL;
    sqlite3_stmt *query = database_query(database, "SELECT record FROM outbox WHERE serial = ?",
                                         "i", serial_of(ticket));
    while (database_row(database, query))
        *out = json_loads((const char *)sqlite3_column_text(query, 0), 0, NULL);
    return database_status(database);
}

enum store_status sqlite_withdraw(struct store *base, const char *ticket) {
    struct database *database = &sqlite_store_of(base)->database;
    database_run(database, "DELETE FROM outbox WHERE serial = ?", "i", serial_of(ticket));
    database_end(database);
    return database_status(database);
}
