#include "sensor/store/sqlite/database.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "sensor/base/clock.h"
#include "sensor/store/sqlite/schema.h"

enum { BUSY_PATIENCE_MS = 5000, CHECKPOINT_PAGES = 8192, KEPT_LOG_BYTES = 64 << 20 };

static bool fail(struct database *database, int code) {
    if (database->failed)
        return false;
    database->failed = true;
    code &= UINT8_MAX;
    database->refused = code == SQLITE_NOTADB || code == SQLITE_CORRUPT || code == SQLITE_READONLY;
    int cause = sqlite3_system_errno(database->handle);
    if (code == SQLITE_NOTADB || code == SQLITE_CORRUPT)
        return error_set(&database->error, "%s is damaged: %s; restore it, or move it away",
                         database->path, sqlite3_errstr(code));
    if (code == SQLITE_READONLY)
        return error_set(&database->error,
                         "user %u cannot write to %s; run this as the owner of that file and its "
                         "folder",
                         geteuid(), database->path);
    bool from_system = cause && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN);
    database->refused = code == SQLITE_CANTOPEN && cause != ENOSPC && cause != EDQUOT;
    return error_set(&database->error, "%s: %s", database->path,
                     from_system ? strerror(cause) : sqlite3_errstr(code));
}

static bool succeeded(struct database *database, int code) {
    return code == SQLITE_OK || fail(database, code);
}

static bool execute(struct database *database, const char *sql) {
    return !database->failed &&
           succeeded(database, sqlite3_exec(database->handle, sql, NULL, NULL, NULL));
}

/* SQLite's own handler backs off to 100 ms, and would miss the gaps between a busy sensor's writes.
 */
static int wait_for_lock(void *unused, int attempts) {
    (void)unused;
    poll(NULL, 0, 1);
    return attempts < BUSY_PATIENCE_MS;
}

static bool configure(struct database *database) {
    sqlite3_busy_handler(database->handle, wait_for_lock, NULL);
    /* Root may open a file that a less trusted user has written. */
    sqlite3_db_config(database->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    char *settings = sqlite3_mprintf(
        "PRAGMA cache_size = -%lld; PRAGMA temp_store = MEMORY; PRAGMA secure_delete = OFF;"
        "PRAGMA wal_autocheckpoint = %d; PRAGMA journal_size_limit = %d; %s",
        (long long)(database->cache_bytes >> 10), CHECKPOINT_PAGES, KEPT_LOG_BYTES,
        database->mode == DATABASE_TEMPORARY
            ? "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF"
            : "PRAGMA synchronous = NORMAL");
    bool configured = execute(database, settings);
    sqlite3_free(settings);
    return configured;
}

static bool check_format(struct database *database) {
    int64_t application = database_run(database, "PRAGMA application_id", "");
    int64_t format = database_run(database, "PRAGMA user_version", "");
    bool empty = !database_run(database, "SELECT count(*) FROM sqlite_master", "");
    if (database->failed)
        return false;
    if (empty && database->mode != DATABASE_EXISTING)
        return (database->mode == DATABASE_TEMPORARY ||
                execute(database, "PRAGMA journal_mode = WAL")) &&
               execute(database, sqlite_schema);
    if (application == SQLITE_STORE_APPLICATION && format == SQLITE_STORE_FORMAT)
        return true;
    database->failed = true;
    database->refused = !empty;
    if (empty)
        return error_set(&database->error, "%s is empty; no sensor has started on it yet",
                         database->path);
    if (application != SQLITE_STORE_APPLICATION)
        return error_set(&database->error, "%s is not agenttap's; move it away", database->path);
    return error_set(&database->error,
                     "%s has format %lld, and this agenttap knows only format %d; upgrade agenttap",
                     database->path, (long long)format, SQLITE_STORE_FORMAT);
}

static bool open_file(struct database *database) {
    /* SQLite would make it readable by everyone. Its log files take this file's mode and owner. */
    int made = database->mode == DATABASE_CREATE
                   ? open(database->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)
                   : -1;
    if (made >= 0)
        close(made);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_NOFOLLOW;
    if (database->mode == DATABASE_CREATE)
        flags |= SQLITE_OPEN_CREATE; /* so that the error is that of making it */
    if (succeeded(database, sqlite3_open_v2(database->path, &database->handle, flags, NULL)) &&
        configure(database) && check_format(database))
        return true;
    database_close(database);
    return false;
}

static sqlite3_stmt *prepare(struct database *database, const char *sql) {
    if (database->failed || (!database->handle && !open_file(database)))
        return NULL;
    sqlite3_stmt **kept = table_get(&database->statements, &sql, sizeof sql, sizeof(void *), NULL);
    if (!*kept)
        succeeded(database, sqlite3_prepare_v3(database->handle, sql, -1, SQLITE_PREPARE_PERSISTENT,
                                               kept, NULL));
    return *kept;
}

static int bind_record(sqlite3_stmt *query, int place, const json_t *record) {
    if (!record)
        return sqlite3_bind_null(query, place);
    struct buffer text = {0};
    record_dump(record, &text);
    return sqlite3_bind_text64(query, place, text.data, text.size, free, SQLITE_UTF8);
}

static int bind_bytes(sqlite3_stmt *query, int place, struct cursor bytes) {
    const void *start = bytes.left ? (const void *)bytes.at : ""; /* NULL would bind SQL's NULL */
    return sqlite3_bind_blob64(query, place, start, bytes.left, SQLITE_STATIC);
}

static sqlite3_stmt *bind_all(struct database *database, const char *sql, const char *types,
                              va_list values) {
    sqlite3_stmt *query = prepare(database, sql);
    for (int place = 1; query && *types; place++, types++) {
        int code;
        if (*types == 'i')
            code = sqlite3_bind_int64(query, place, va_arg(values, int64_t));
        else if (*types == 't')
            code = sqlite3_bind_text(query, place, va_arg(values, const char *), -1, SQLITE_STATIC);
        else if (*types == 'b')
            code = bind_bytes(query, place, va_arg(values, struct cursor));
        else
            code = bind_record(query, place, va_arg(values, const json_t *));
        succeeded(database, code);
    }
    return query;
}

sqlite3_stmt *database_query(struct database *database, const char *sql, const char *types, ...) {
    va_list values;
    va_start(values, types);
    sqlite3_stmt *query = bind_all(database, sql, types, values);
    va_end(values);
    return query;
}

bool database_row(struct database *database, sqlite3_stmt *query) {
    int code = database->failed ? SQLITE_DONE : sqlite3_step(query);
    if (code == SQLITE_ROW)
        return true;
    if (code != SQLITE_DONE)
        fail(database, code);
    sqlite3_reset(query);
    return false;
}

int64_t database_run(struct database *database, const char *sql, const char *types, ...) {
    va_list values;
    va_start(values, types);
    sqlite3_stmt *query = bind_all(database, sql, types, values);
    va_end(values);
    int64_t value = 0;
    while (database_row(database, query))
        value = sqlite3_column_int64(query, 0);
    return value;
}

int database_changed_rows(const struct database *database) {
    return database->failed ? 0 : sqlite3_changes(database->handle);
}

const char *column_text(sqlite3_stmt *query, int column, struct arena *arena) {
    return arena_strdup(arena, (const char *)sqlite3_column_text(query, column));
}

struct cursor column_bytes(sqlite3_stmt *query, int column, struct arena *arena) {
    const void *bytes = sqlite3_column_blob(query, column);
    size_t size = (size_t)sqlite3_column_bytes(query, column);
    return cursor_of(arena_copy(arena, bytes ?: "", size), size);
}

void database_begin(struct database *database) {
    if (database->writing_since)
        return;
    database_run(database, "BEGIN IMMEDIATE", "");
    database->writing_since = clock_steady();
}

/* Nobody else sees a temporary file, so its one transaction never ends. */
void database_end(struct database *database) {
    if (!database->writing_since || database->mode == DATABASE_TEMPORARY)
        return;
    database_run(database, "COMMIT", "");
    database->writing_since = 0;
    database->unsynced = true;
}

/* With synchronous=NORMAL, SQLite syncs the log only before it copies that into the main file. */
void database_sync(struct database *database) {
    if (!database->unsynced || database->failed || !database->handle)
        return;
    sqlite3_file *log = NULL;
    sqlite3_file_control(database->handle, "main", SQLITE_FCNTL_JOURNAL_POINTER, &log);
    database->unsynced =
        log && log->pMethods && !succeeded(database, log->pMethods->xSync(log, SQLITE_SYNC_NORMAL));
}

enum store_status database_status(struct database *database) {
    if (!database->failed)
        return STORE_OK;
    if (database->mode == DATABASE_TEMPORARY) /* it has no journal to roll back with */
        return STORE_UNAVAILABLE;
    if (database->handle && !sqlite3_get_autocommit(database->handle))
        sqlite3_exec(database->handle, "ROLLBACK", NULL, NULL, NULL);
    if (database->handle) /* on a full disk, this lets the next attempt reuse the log's space */
        sqlite3_wal_checkpoint(database->handle, NULL);
    database->writing_since = 0;
    database->failed = false;
    return STORE_UNAVAILABLE;
}

void database_close(struct database *database) {
    TABLE_EACH(void, statement, &database->statements)
        sqlite3_finalize(*(sqlite3_stmt **)statement);
    table_free(&database->statements);
    sqlite3_close(database->handle);
    database->handle = NULL;
}
