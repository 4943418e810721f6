/* Partitions, their entries and the news. An append is a transaction of its own, because its caller
 * then forgets the entries. Commits share one, since a lost commit is only worked out again. */
#include "sensor/store/sqlite/internal.h"

enum { NEWS_PAGE = 4096, NEWS_KEPT = 100000 };
#define LONGEST_TRANSACTION (100 * MILLISECOND) /* an analyst's command waits for it */
#define TIDY_EVERY MINUTE

struct partition_row {
    int64_t number, version; /* 0 where it does not exist */
    nanos due;
};

static struct partition_row find_partition(struct database *database, const char *name) {
    struct partition_row row = {.due = TIME_NEVER};
    sqlite3_stmt *query = database_query(
        database, "SELECT number, version, due FROM partitions WHERE name = ?", "t", name);
    while (database_row(database, query))
        row = (struct partition_row){sqlite3_column_int64(query, 0), sqlite3_column_int64(query, 1),
                                     sqlite3_column_int64(query, 2)};
    return row;
}

static int64_t add_partition(struct database *database, const char *name) {
    database_run(database, "INSERT INTO partitions VALUES (NULL, ?, ?, 0, ?)", "tii", name,
                 (int64_t)(uint8_t)*name, TIME_NEVER);
    return database->failed ? 0 : sqlite3_last_insert_rowid(database->handle);
}

/* Naming `due` rewrites its index, even with the same value. */
static void touch_partition(struct sqlite_store *store, struct partition_row row, nanos due) {
    if (due == row.due)
        database_run(&store->database, "UPDATE partitions SET version = ? WHERE number = ?", "ii",
                     ++store->version, row.number);
    else
        database_run(&store->database,
                     "UPDATE partitions SET version = ?, due = ? WHERE number = ?", "iii",
                     ++store->version, due, row.number);
}

/* Returns whether it was written. */
static bool put_entry(struct sqlite_store *store, int64_t partition,
                      const struct store_entry *entry, bool forced) {
    struct database *database = &store->database;
    database_run(database,
                 "INSERT INTO entries VALUES (?1, ?2, ?3, ?4) ON CONFLICT (partition, id) "
                 "DO UPDATE SET revision = ?3, bytes = ?4 WHERE ?5 OR revision < ?3",
                 "iiibi", partition, (int64_t)entry->id, (int64_t)entry->revision, entry->bytes,
                 (int64_t)forced);
    bool written = database_changed_rows(database) > 0;
    if (written && entry->announce)
        database_run(database, "INSERT INTO news VALUES (NULL, ?, ?, ?, ?, ?)", "itiib",
                     sqlite_now(store), entry->partition, (int64_t)entry->id,
                     (int64_t)entry->revision, entry->bytes);
    return written;
}

static void offer_entry(struct sqlite_store *store, const struct store_entry *entry) {
    struct partition_row row = find_partition(&store->database, entry->partition);
    row.number = row.number ?: add_partition(&store->database, entry->partition);
    if (put_entry(store, row.number, entry, false))
        touch_partition(store, row, MIN(row.due, entry->due));
}

enum store_status sqlite_append(struct store *base, struct store_entries entries) {
    struct sqlite_store *store = sqlite_store_of(base);
    if (entries.count)
        database_begin(&store->database);
    for (size_t i = 0; i < entries.count; i++)
        offer_entry(store, &entries.items[i]);
    database_end(&store->database);
    return database_status(&store->database);
}

static void tidy(struct sqlite_store *store) {
    struct database *database = &store->database;
    database_begin(database);
    database_run(database, "UPDATE settings SET value = ?1 WHERE name = 'lookback' AND value != ?1",
                 "i", store->lookback);
    database_run(database,
                 "DELETE FROM news WHERE serial <= ?1 AND serial < coalesce((SELECT serial FROM "
                 "news WHERE serial > ?1 - ?2 AND time >= ?3 ORDER BY serial LIMIT 1), ?1 + 1)",
                 "iii", store->news, (int64_t)NEWS_KEPT, store->now - store->max_lateness);
    bool finished = sqlite_expire_documents(store);
    database_end(database);
    if (finished && !database->failed)
        store->tidied_at = store->now;
}

enum store_status sqlite_due(struct store *base, const char *prefix, nanos now, size_t limit,
                             struct arena *arena, const char ***partitions, size_t *count) {
    struct sqlite_store *store = sqlite_store_of(base);
    struct database *database = &store->database;
    database_end(database);
    if (now < TIME_MAX)
        store->now = now;
    if (store->now < store->tidied_at || store->now - store->tidied_at >= TIDY_EVERY)
        tidy(store);
    *partitions = NULL;
    *count = 0;
    sqlite3_stmt *query =
        database_query(database,
                       "SELECT name FROM partitions WHERE initial = ?1 AND due <= ?2 AND "
                       "substr(CAST(name AS BLOB), 1, length(?3)) = ?3 ORDER BY due, name LIMIT ?4",
                       "iibi", (int64_t)(uint8_t)*prefix, now, cursor_of(prefix, strlen(prefix)),
                       (int64_t)MIN(limit, (size_t)INT64_MAX));
    while (database_row(database, query))
        ARENA_PUSH(arena, *partitions, *count, column_text(query, 0, arena));
    return database_status(database);
}

/* The query's first columns are id, revision and bytes. */
static struct store_entry entry_of_row(sqlite3_stmt *query, const char *partition,
                                       struct arena *arena) {
    return (struct store_entry){.partition = partition,
                                .id = (uint64_t)sqlite3_column_int64(query, 0),
                                .revision = (uint64_t)sqlite3_column_int64(query, 1),
                                .bytes = column_bytes(query, 2, arena)};
}

/* A write between the two queries gives newer entries than the version, so the commit conflicts. */
enum store_status sqlite_load(struct store *base, const char *name, struct arena *arena,
                              struct store_partition *out) {
    struct database *database = &sqlite_store_of(base)->database;
    struct partition_row row = find_partition(database, name);
    *out = (struct store_partition){.version = (uint64_t)row.version};
    sqlite3_stmt *query = database_query(
        database, "SELECT id, revision, bytes FROM entries WHERE partition = ?", "i", row.number);
    while (database_row(database, query))
        ARENA_PUSH(arena, out->entries.items, out->entries.count, entry_of_row(query, name, arena));
    return database_status(database);
}

enum store_status sqlite_load_block(struct store *base, const char *partition, uint64_t id,
                                    struct arena *arena, struct cursor *out) {
    struct database *database = &sqlite_store_of(base)->database;
    *out = (struct cursor){0};
    sqlite3_stmt *query = database_query(
        database,
        "SELECT bytes FROM partitions JOIN blocks ON partition = number WHERE name = ? AND id = ?",
        "ti", partition, (int64_t)id);
    while (database_row(database, query))
        *out = column_bytes(query, 0, arena);
    return database_status(database);
}

static void put_block(struct database *database, int64_t partition, struct store_block block) {
    if (block.bytes.left)
        database_run(database, "REPLACE INTO blocks VALUES (?, ?, ?)", "iib", partition,
                     (int64_t)block.id, block.bytes);
    else
        database_run(database, "DELETE FROM blocks WHERE partition = ? AND id = ?", "ii", partition,
                     (int64_t)block.id);
}

static void delete_partition(struct database *database, int64_t number) {
    database_run(database, "DELETE FROM blocks WHERE partition = ?", "i", number);
    database_run(database, "DELETE FROM partitions WHERE number = ?", "i", number);
}

static void change_partition(struct sqlite_store *store, struct partition_row row,
                             const struct store_commit *commit) {
    struct database *database = &store->database;
    for (size_t i = 0; i < commit->puts.count; i++) {
        const struct store_entry *entry = &commit->puts.items[i];
        if (!text_equal(entry->partition, commit->partition)) {
            offer_entry(store, entry);
            continue;
        }
        row.number = row.number ?: add_partition(database, commit->partition);
        put_entry(store, row.number, entry, true);
    }
    if (!row.number)
        return;
    for (size_t i = 0; i < commit->block_count; i++)
        put_block(database, row.number, commit->blocks[i]);
    for (size_t i = 0; i < commit->removal_count; i++)
        database_run(database, "DELETE FROM entries WHERE partition = ? AND id = ?", "ii",
                     row.number, (int64_t)commit->removals[i]);
    if (commit->removal_count &&
        !database_run(database, "SELECT 1 FROM entries WHERE partition = ? LIMIT 1", "i",
                      row.number))
        delete_partition(database, row.number);
    else
        touch_partition(store, row, commit->next_due);
}

enum store_status sqlite_commit(struct store *base, const struct store_commit *commit) {
    struct sqlite_store *store = sqlite_store_of(base);
    struct database *database = &store->database;
    database_begin(database);
    struct partition_row row = find_partition(database, commit->partition);
    /* What was worked out from older approvals would cancel the wake-up of the newer ones. */
    bool current = (uint64_t)row.version == commit->version &&
                   (!store->approved || store->approved == sqlite_setting(store, "approvals"));
    if (current) {
        change_partition(store, row, commit);
        sqlite_put_documents(store, commit->documents, commit->document_count, commit->messages);
        for (size_t i = 0; i < commit->sighting_count; i++)
            sqlite_put_sighting(store, &commit->sightings[i]);
        sqlite_post(store, commit->messages, NULL);
    }
    if (clock_steady() - database->writing_since > LONGEST_TRANSACTION)
        database_end(database);
    return database_status(database) ?: current ? STORE_OK : STORE_CONFLICT;
}

enum store_status sqlite_news(struct store *base, struct arena *arena, struct store_entries *out) {
    struct sqlite_store *store = sqlite_store_of(base);
    struct database *database = &store->database;
    database_end(database);
    *out = (struct store_entries){0};
    int64_t last = store->news;
    sqlite3_stmt *query = database_query(
        database,
        "SELECT id, revision, bytes, partition, serial FROM news WHERE serial > ? AND time >= ? "
        "ORDER BY serial LIMIT ?",
        "iii", last, last < 0 ? sqlite_now(store) - store->max_lateness : 0, (int64_t)NEWS_PAGE);
    while (database_row(database, query)) {
        struct store_entry entry = entry_of_row(query, column_text(query, 3, arena), arena);
        entry.announce = true;
        ARENA_PUSH(arena, out->items, out->count, entry);
        last = sqlite3_column_int64(query, 4);
    }
    if (last < 0)
        last = database_run(database, "SELECT max(serial) FROM news", "");
    if (!database->failed)
        store->news = last;
    return database_status(database);
}

enum store_status sqlite_entries(struct store *base, store_entry_fn *each, void *context) {
    struct database *database = &sqlite_store_of(base)->database;
    struct arena arena = {0};
    sqlite3_stmt *query = database_query(
        database,
        "SELECT id, revision, bytes, name FROM partitions JOIN entries ON partition = number", "");
    while (database_row(database, query)) {
        struct store_entry entry = entry_of_row(query, column_text(query, 3, &arena), &arena);
        each(context, &entry);
        arena_reset(&arena);
    }
    arena_free(&arena);
    return database_status(database);
}
