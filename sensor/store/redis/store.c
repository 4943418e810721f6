#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "parsers/base/memory.h"
#include "sensor/base/hash.h"
#include "sensor/policy/config/budget.h"
#include "sensor/store/redis/internal.h"

static const char *redis_last_error(const struct store *base) {
    return ((const struct redis_store *)base)->error.text;
}

static enum store_status redis_check(struct store *base) {
    struct redis_store *store = redis_store_of(base);
    uint64_t status_seen = store->status.serial;
    if (server_poll(store, &status_seen))
        return STORE_OK;
    return store->refused ? STORE_CONFLICT : STORE_UNAVAILABLE;
}

static struct store_stats redis_stats(const struct store *base) {
    const struct redis_store *store = (const struct redis_store *)base;
    return (struct store_stats){.commands = redis_commands_sent(store->connection),
                                .losses = store->losses,
                                .commits = store->commits,
                                .conflicts = store->conflicts};
}

static void redis_free(struct store *base) {
    struct redis_store *store = redis_store_of(base);
    if (!store)
        return;
    redis_connection_free(store->connection);
    cache_free(&store->cache);
    table_free(&store->postponed);
    journal_forget_before(&store->journal, TIME_NEVER);
    redis_command_free(&store->in_doubt);
    redis_command_free(&store->outbox.unacknowledged);
    arena_free(&store->arena);
    free(store);
}

static const struct store_ops redis_ops = {
    .check = redis_check,
    .append = redis_append,
    .due = redis_due,
    .load = redis_load,
    .load_block = redis_load_block,
    .commit = redis_commit,
    .flush = redis_flush,
    .news = redis_news,
    .prevalence = redis_prevalence,
    .approvals = redis_approvals,
    .drain = redis_drain,
    .entries = redis_entries,
    .documents = redis_documents,
    .document = redis_document,
    .changes = redis_changes,
    .decide = redis_decide,
    .peek = redis_peek,
    .withdraw = redis_withdraw,
    .stats = redis_stats,
    .last_error = redis_last_error,
    .free = redis_free,
};

/* Random, and different for each store of a process. */
static uint64_t new_writer_id(void) {
    static atomic_uint_fast64_t stores_made;
    uint64_t number = atomic_fetch_add(&stores_made, 1);
    return hash_keyed(hash_secret(), &number, sizeof number);
}

struct store *redis_store_new(const struct config *config, struct error *error) {
    struct redis_store *store = must_alloc(sizeof *store);
    store->store = (struct store){&redis_ops, "Redis"};
    const char *prefix = config->redis.prefix ? config->redis.prefix : "agenttap";
    store->meta_key = arena_printf(&store->arena, "{%s}:meta", prefix);
    store->base = arena_printf(&store->arena, "{%s}:v1:", prefix);
    snprintf(store->writer, sizeof store->writer, "writer:%016" PRIx64, new_writer_id());
    store->lookback = MAX(config->lookback_days, 1) * DAY;
    store->max_lateness = config->limits.max_lateness;
    store->cache.cap = memory_share(config, MEMORY_REDIS_CACHE);
    store->journal.cap = memory_share(config, MEMORY_REDIS_JOURNAL);
    store->connection = redis_connection_new(&config->redis, error);
    if (store->connection && server_prepare_scripts(store, error))
        return &store->store;
    redis_free(&store->store);
    return NULL;
}

void redis_store_share_work(struct store *base) {
    redis_store_of(base)->claims = true;
}
