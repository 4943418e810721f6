/* Appends and commits: encoding them for write.lua, mirroring them in the cache, and replay. */
#include <inttypes.h>

#include "parsers/base/text.h"
#include "sensor/base/clock.h"
#include "sensor/store/redis/internal.h"

enum { APPEND_BATCH = 2000 }; /* entries; Redis serves nobody else while a script runs */
/* Longer than the pause between a process's attempts to connect. */
#define REPLAY_GRACE (3 * SECOND)

/* The entries for one partition. A table of these is keyed by its name. */
struct batch {
    const struct store_entry **entries;
    size_t count;
    uint64_t postponed_version; /* or 0; if it is still the partition's, `next_due` applies */
    nanos next_due;
};

static struct batch *batch_named(struct table *batches, const char *partition) {
    return table_get(batches, partition, strlen(partition), sizeof(struct batch), NULL);
}

static void sort_into_batches(struct table *batches, struct store_entries entries,
                              struct arena *arena) {
    for (size_t i = 0; i < entries.count; i++) {
        struct batch *batch = batch_named(batches, entries.items[i].partition);
        ARENA_PUSH(arena, batch->entries, batch->count, &entries.items[i]);
    }
}

static void encode_batches(struct redis_command *body, const struct table *batches) {
    redis_add_number(body, (int64_t)batches->count);
    TABLE_EACH(struct batch, batch, batches) {
        redis_add_text(body, table_key(batch));
        redis_add_number(body, (int64_t)batch->count);
        for (size_t i = 0; i < batch->count; i++)
            encode_entry(body, batch->entries[i]);
        redis_add_number(body, batch->postponed_version != 0);
        if (batch->postponed_version) {
            redis_add_number(body, (int64_t)batch->postponed_version);
            encode_due(body, batch->next_due);
        }
    }
}

static void encode_commit(struct redis_command *body, const struct store_commit *commit,
                          nanos listed_due) {
    redis_add_number(body, (int64_t)commit->version);
    redis_add_number(body, clock_wall() / MICROSECOND);
    encode_due(body, listed_due);
    encode_due(body, commit->next_due);
    redis_add_number(body, (int64_t)commit->removal_count);
    for (size_t i = 0; i < commit->removal_count; i++)
        encode_id(body, commit->removals[i]);
    redis_add_number(body, (int64_t)commit->archive.count);
    for (size_t i = 0; i < commit->archive.count; i++)
        encode_entry(body, &commit->archive.items[i]);
    redis_add_number(body, (int64_t)commit->block_count);
    for (size_t i = 0; i < commit->block_count; i++) {
        encode_id(body, commit->blocks[i].id);
        redis_add(body, commit->blocks[i].bytes.at, commit->blocks[i].bytes.left);
    }
    encode_documents(body, commit->documents, commit->document_count, commit->messages);
    redis_add_number(body, (int64_t)commit->sighting_count);
    for (size_t i = 0; i < commit->sighting_count; i++) {
        const struct store_sighting *sighting = &commit->sightings[i];
        redis_add_text(body, sighting->agent);
        redis_add_text(body, sighting->host_id);
        redis_add_number(body, sighting->first / MICROSECOND);
        redis_add_number(body, sighting->last / MILLISECOND);
    }
    encode_messages(body, commit->messages);
}

static bool send_write(struct redis_store *store, uint64_t sequence, uint64_t version,
                       const struct redis_command *body, struct script_result *out) {
    bool replaying = sequence <= store->applied;
    struct redis_command arguments = {0};
    redis_add_number(&arguments, (int64_t)sequence);
    redis_add_number(&arguments, replaying ? 0 : (int64_t)store->applied);
    redis_add_number(&arguments, (int64_t)version);
    redis_add_number(&arguments, 2 * store->max_lateness / MILLISECOND);
    redis_add_number(&arguments, replaying);
    redis_add_number(&arguments, sequence <= store->delivered);
    redis_add_all(&arguments, body);
    return server_run(store, SCRIPT_WRITE, arguments, out);
}

bool redis_replay(struct redis_store *store) {
    uint64_t present = store->status.applied, replayed = 0;
    for (const struct journal_entry *entry = store->journal.oldest; entry; entry = entry->newer) {
        if (entry->sequence <= present)
            continue;
        struct script_result outcome;
        if (!send_write(store, entry->sequence, server_token(store), &entry->body, &outcome))
            return false;
        freeReplyObject(outcome.reply);
        replayed++;
    }
    store->losses += present < store->journal.forgotten;
    if (replayed)
        log_line("Redis had lost recent writes; sent %" PRIu64 " of them again%s", replayed,
                 present < store->journal.forgotten ? ", but older ones are gone" : "");
    store->applied = store->status.applied;
    store->era++;
    store->news.last[0] = '\0';
    /* Judging a host by this process's half of its facts would send false corrections. */
    if (store->shared)
        store->replays_end = clock_steady() + REPLAY_GRACE;
    return true;
}

static void lower_due_hint(struct redis_store *store, const char *partition, nanos due) {
    struct due_hint *hint = &store->due_hints[(uint8_t)*partition];
    hint->earliest = MIN(hint->earliest, due);
}

/* Does to the cached copy what the script did to the partition. `commit` is given for its own. */
static void mirror(struct redis_store *store, const struct batch *batch, uint64_t version_before,
                   uint64_t version, const struct store_commit *commit) {
    const char *name = table_key(batch);
    if (commit || batch->postponed_version)
        lower_due_hint(store, name, commit ? commit->next_due : batch->next_due);
    for (size_t i = 0; !commit && i < batch->count; i++)
        lower_due_hint(store, name, batch->entries[i]->due);

    struct cache *cache = &store->cache;
    struct cached_partition *copy = cache_partition(cache, name);
    copy->listed = false;
    if (!version_before)
        cache_restart(cache, copy, 0);
    if (!copy->whole || copy->version != version_before) {
        copy->current_in = 0;
        return;
    }
    for (size_t i = 0; i < batch->count; i++)
        cache_put(cache, copy, batch->entries[i], commit != NULL);
    for (size_t i = 0; commit && i < commit->removal_count; i++)
        cache_remove(cache, copy, commit->removals[i]);
    copy->version = copy->entries.count ? version : 0;
    copy->current_in = store->era;
}

static void mirror_all(struct redis_store *store, const struct table *batches,
                       const redisReply *versions_before, uint64_t version,
                       const struct store_commit *commit) {
    size_t index = 0;
    TABLE_EACH(struct batch, batch, batches) {
        const redisReply *before = reply_item(versions_before, index);
        if (*reply_text(before))
            mirror(store, batch, reply_number(before), version, index ? NULL : commit);
        index++;
    }
}

/* Sends it once more if the server turns out to need a replay first. */
static bool send_new(struct redis_store *store, uint64_t version, struct redis_command *body,
                     struct script_result *out) {
    for (int attempt = 0; attempt < 2; attempt++) {
        if (!server_ready(store))
            return false;
        if (!send_write(store, ++store->sequence, version, body, out)) {
            store->in_doubt = *body;
            *body = (struct redis_command){0};
            return false;
        }
        if (!text_equal(out->word, "behind"))
            return true;
        freeReplyObject(out->reply);
    }
    return error_set(&store->error, "Redis keeps losing what is written to it");
}

static enum store_status write_batches(struct redis_store *store, const struct table *batches,
                                       const struct store_commit *commit) {
    struct redis_command body = {0};
    encode_batches(&body, batches);
    redis_add_number(&body, commit != NULL);
    if (commit)
        encode_commit(&body, commit, cache_partition(&store->cache, commit->partition)->listed_due);

    enum store_status status = STORE_UNAVAILABLE;
    uint64_t version = server_token(store);
    struct script_result outcome;
    if (send_new(store, version, &body, &outcome)) {
        if (text_equal(outcome.word, "done")) {
            status = STORE_OK;
            store->applied = store->sequence;
            journal_add(&store->journal, store->sequence, server_now(store), &body);
            mirror_all(store, batches, outcome.details, version, commit);
        } else if (text_equal(outcome.word, "full")) {
            error_set(&store->error, "the outbox in Redis is full; run 'agenttap watch' with "
                                     "working sinks to empty it");
        } else {
            status = STORE_CONFLICT;
            store->era++;
        }
        freeReplyObject(outcome.reply);
    }
    redis_command_free(&body);
    return status;
}

static enum store_status write_entries(struct redis_store *store, struct store_entries entries,
                                       const struct store_commit *commit) {
    if (!server_ready(store))
        return STORE_UNAVAILABLE;
    struct arena arena = {0};
    struct table batches = {0};
    if (commit)
        batch_named(&batches, commit->partition);
    sort_into_batches(&batches, entries, &arena);
    enum store_status status = write_batches(store, &batches, commit);
    table_free(&batches);
    arena_free(&arena);
    return status;
}

enum store_status redis_append(struct store *base, struct store_entries entries) {
    for (size_t done = 0; done < entries.count; done += APPEND_BATCH) {
        struct store_entries part = {entries.items + done, MIN(entries.count - done, APPEND_BATCH)};
        if (write_entries(redis_store_of(base), part, NULL) != STORE_OK)
            return STORE_UNAVAILABLE;
    }
    return STORE_OK;
}

bool redis_send_postponements(struct redis_store *store) {
    bool sent =
        !store->postponed.count ||
        (server_ready(store) && write_batches(store, &store->postponed, NULL) != STORE_UNAVAILABLE);
    table_free(&store->postponed); /* if it failed, they stay due */
    return sent;
}

static bool only_postpones(const struct store_commit *commit) {
    return commit->version && !commit->puts.count && !commit->removal_count &&
           !commit->archive.count && !commit->block_count && !commit->document_count &&
           !commit->sighting_count && !json_array_size(commit->messages);
}

/* Most partitions that fall due turn out to need no change. Those of one listing share a write. */
enum store_status redis_commit(struct store *base, const struct store_commit *commit) {
    struct redis_store *store = redis_store_of(base);
    enum store_status status = STORE_OK;
    if (store->uncommitted && only_postpones(commit))
        *batch_named(&store->postponed, commit->partition) =
            (struct batch){.postponed_version = commit->version, .next_due = commit->next_due};
    else
        status = write_entries(store, commit->puts, commit);
    store->commits += status == STORE_OK;
    store->conflicts += status == STORE_CONFLICT;
    store->uncommitted -= store->uncommitted > 0;
    return store->uncommitted || redis_send_postponements(store) ? status : STORE_UNAVAILABLE;
}

enum store_status redis_flush(struct store *base, bool durable) {
    (void)durable; /* that is up to the server's `appendfsync` */
    return status_of(redis_send_postponements(redis_store_of(base)));
}
