#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "parsers/base/memory.h"
#include "sensor/base/hash.h"
#include "sensor/policy/config/budget.h"
#include "sensor/store/sqlite/internal.h"

enum { READER_CACHE = 2 << 20 };

static enum store_status sqlite_check(struct store *base) {
    struct sqlite_store *store = sqlite_store_of(base);
    sqlite_setting(store, "lookback");
    enum store_status status = database_status(&store->database);
    return status != STORE_OK && store->database.refused ? STORE_CONFLICT : status;
}

static enum store_status sqlite_flush(struct store *base, bool durable) {
    struct database *database = &sqlite_store_of(base)->database;
    database_end(database);
    if (durable)
        database_sync(database);
    return database_status(database);
}

static struct store_stats sqlite_stats(const struct store *base) {
    (void)base;
    return (struct store_stats){0};
}

static const char *sqlite_last_error(const struct store *base) {
    return ((const struct sqlite_store *)base)->database.error.text;
}

static void sqlite_free(struct store *base) {
    struct sqlite_store *store = sqlite_store_of(base);
    database_end(&store->database);
    database_close(&store->database);
    arena_free(&store->arena);
    free(store);
}

static const struct store_ops sqlite_ops = {
    .check = sqlite_check,
    .append = sqlite_append,
    .due = sqlite_due,
    .load = sqlite_load,
    .load_block = sqlite_load_block,
    .commit = sqlite_commit,
    .flush = sqlite_flush,
    .news = sqlite_news,
    .prevalence = sqlite_prevalence,
    .approvals = sqlite_approvals,
    .drain = sqlite_drain,
    .entries = sqlite_entries,
    .documents = sqlite_documents,
    .document = sqlite_document,
    .changes = sqlite_changes,
    .decide = sqlite_decide,
    .peek = sqlite_peek,
    .withdraw = sqlite_withdraw,
    .stats = sqlite_stats,
    .last_error = sqlite_last_error,
    .free = sqlite_free,
};

/* The folder may be reached through links. The file itself must not be one. */
static struct sqlite_store *make(const char *folder, const char *file, enum database_mode mode) {
    struct sqlite_store *store = must_alloc(sizeof *store);
    char real[PATH_MAX];
    const char *path = arena_printf(&store->arena, "%s/%s", realpath(folder, real) ?: folder, file);
    store->store = (struct store){&sqlite_ops, path};
    store->database = (struct database){.path = path, .mode = mode};
    nanos salt = clock_wall();
    store->version = (int64_t)(hash_keyed(hash_secret(), &salt, sizeof salt) >> 2);
    return store;
}

struct store *sqlite_store_new(const char *folder, const struct config *config, bool create) {
    struct sqlite_store *store =
        make(folder, SQLITE_STORE_FILE, create ? DATABASE_CREATE : DATABASE_EXISTING);
    store->database.cache_bytes = create ? memory_share(config, MEMORY_STORE) : READER_CACHE;
    store->lookback = MAX(config->lookback_days, 1) * DAY;
    store->max_lateness = config->limits.max_lateness;
    store->news = -1;
    return &store->store;
}

struct store *sqlite_store_temporary(const char *folder, size_t memory, nanos lookback,
                                     struct error *error) {
    folder = folder ?: getenv("TMPDIR") ?: "/tmp";
    struct sqlite_store *store = make(folder, "agenttap-store-XXXXXX", DATABASE_TEMPORARY);
    store->database.cache_bytes = memory;
    store->lookback = lookback;
    int file = mkstemp((char *)store->database.path);
    if (file < 0) {
        error_set(error, "cannot make a file in %s: %s; choose a folder with --temp-dir", folder,
                  strerror(errno));
        sqlite_free(&store->store);
        return NULL;
    }
    close(file);
    database_begin(&store->database);
    unlink(store->database.path);
    if (database_status(&store->database) == STORE_OK)
        return &store->store;
    *error = store->database.error;
    sqlite_free(&store->store);
    return NULL;
}
