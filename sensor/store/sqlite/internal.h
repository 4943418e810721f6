/* What the files of the SQLite store share. */
#pragma once
#include "sensor/base/clock.h"
#include "sensor/store/sqlite.h"
#include "sensor/store/sqlite/database.h"

struct sqlite_store {
    struct store store;
    struct database database;
    struct arena arena;
    nanos lookback, max_lateness;
    nanos now;        /* as last handed to `due` */
    nanos tidied_at;  /* by the same time */
    int64_t version;  /* the last one given to a partition; starts at random */
    int64_t news;     /* the serial of the last entry handed out; -1 before the first call */
    int64_t approved; /* the `approvals` setting when they were last read; 0 before that */
    int64_t sent;     /* messages up to this serial are safe elsewhere, even if not yet deleted */
};

static inline struct sqlite_store *sqlite_store_of(struct store *store) {
    return (struct sqlite_store *)store;
}

static inline nanos sqlite_now(const struct sqlite_store *store) {
    return store->now || store->database.mode == DATABASE_TEMPORARY ? store->now : clock_wall();
}

static inline int64_t sqlite_setting(struct sqlite_store *store, const char *name) {
    return database_run(&store->database, "SELECT value FROM settings WHERE name = ?", "t", name);
}

/* Functions that return nothing write within the caller's transaction. */

/* documents.c */
/* Adds a pointer for each of the messages that is about a session. */
void sqlite_put_documents(struct sqlite_store *store, const struct store_document *documents,
                          size_t count, const json_t *messages);
void sqlite_put_sighting(struct sqlite_store *store, const struct store_sighting *sighting);
bool sqlite_expire_documents(struct sqlite_store *store); /* and sightings; false if more wait */
enum store_status sqlite_documents(struct store *base, const char *type, const char *id_start,
                                   record_fn *each, void *context);
enum store_status sqlite_document(struct store *base, const char *type, const char *id,
                                  json_t **out);
enum store_status sqlite_changes(struct store *base, uint64_t *cursor, store_change_fn *each,
                                 void *context);
enum store_status sqlite_prevalence(struct store *base, const char *agent, const char *host_id,
                                    nanos at, struct prevalence *out);

/* outbox.c */
void sqlite_post(struct sqlite_store *store, const json_t *messages, json_t *tickets);
enum store_status sqlite_drain(struct store *base, record_fn *deliver, bool (*sync)(void *context),
                               void *context);
enum store_status sqlite_decide(struct store *base, const struct store_decision *decision,
                                json_t *tickets);
enum store_status sqlite_approvals(struct store *base, json_t **out);
enum store_status sqlite_peek(struct store *base, const char *ticket, json_t **out);
enum store_status sqlite_withdraw(struct store *base, const char *ticket);

/* partitions.c */
enum store_status sqlite_append(struct store *base, struct store_entries entries);
enum store_status sqlite_due(struct store *base, const char *prefix, nanos now, size_t limit,
                             struct arena *arena, const char ***partitions, size_t *count);
enum store_status sqlite_load(struct store *base, const char *name, struct arena *arena,
                              struct store_partition *out);
enum store_status sqlite_load_block(struct store *base, const char *partition, uint64_t id,
                                    struct arena *arena, struct cursor *out);
enum store_status sqlite_commit(struct store *base, const struct store_commit *commit);
enum store_status sqlite_news(struct store *base, struct arena *arena, struct store_entries *out);
enum store_status sqlite_entries(struct store *base, store_entry_fn *each, void *context);
