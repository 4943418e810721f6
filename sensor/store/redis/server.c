/* Talking to the server: scripts, the status, and bringing a new connection up to date. */
#include <openssl/sha.h>
#include <stdio.h>

#include "parsers/base/text.h"
#include "sensor/base/clock.h"
#include "sensor/base/embedded.h"
#include "sensor/base/hash.h"
#include "sensor/store/redis/internal.h"

/* Under a tick, so that each tick fetches the status once. */
#define STATUS_LIFE (100 * MILLISECOND)

enum status_field { AT_LAYOUT, AT_WRITES, AT_NEWS, AT_OUTBOX, AT_APPROVALS, AT_WRITER };

static const struct {
    const char *file;
    bool stands_alone;
} script_files[SCRIPT_COUNT] = {
    [SCRIPT_WRITE] = {"write.lua", false},
    [SCRIPT_TAKE] = {"take.lua", false},
    [SCRIPT_ACKNOWLEDGE] = {"acknowledge.lua", false},
    [SCRIPT_DECIDE] = {"decide.lua", false},
    [SCRIPT_PREVALENCE] = {"prevalence.lua", true},
    [SCRIPT_CLAIM] = {"claim.lua", true},
};

static const char *script_file(const char *name) {
    for (const struct embedded_file *file = embedded_scripts; file->name; file++)
        if (text_equal(path_base(file->name), name))
            return file->text;
    return NULL;
}

bool server_prepare_scripts(struct redis_store *store, struct error *error) {
    for (size_t i = 0; i < SCRIPT_COUNT; i++) {
        const char *start = script_files[i].stands_alone ? "" : script_file("common.lua");
        const char *body = script_file(script_files[i].file);
        if (!start || !body)
            return error_set(error, "this build lacks the script %s", script_files[i].file);
        struct script_text *script = &store->scripts[i];
        script->source = arena_printf(&store->arena, "%s%s", start, body);
        uint8_t digest[SHA_DIGEST_LENGTH];
        SHA1((const uint8_t *)script->source, strlen(script->source), digest);
        for (size_t at = 0; at < sizeof digest; at++)
            snprintf(script->sha1 + 2 * at, 3, "%02x", digest[at]);
    }
    return true;
}

nanos server_now(const struct redis_store *store) {
    return store->now ? store->now : clock_wall();
}

uint64_t server_token(struct redis_store *store) {
    return hash_number(hash_text(0, store->writer), ++store->tokens) >> 1 | 1;
}

void server_add_key(const struct redis_store *store, struct redis_command *command,
                    const char *kind, const char *name) {
    struct buffer key = {0};
    buffer_printf(&key, "%s%s%s", store->base, kind, name);
    redis_add(command, key.data, key.size);
    buffer_free(&key);
}

struct redis_command server_command(const struct redis_store *store, const char *verb,
                                    const char *kind, const char *name) {
    struct redis_command command = REDIS_COMMAND(verb);
    server_add_key(store, &command, kind, name);
    return command;
}

static void note_failure(struct redis_store *store) {
    error_set(&store->error, "%s", redis_error(store->connection));
    store->refused = redis_refused(store->connection);
}

redisReply *server_call(struct redis_store *store, struct redis_command command) {
    redisReply *reply = redis_call_connected(store->connection, &command);
    redis_command_free(&command);
    if (!reply)
        note_failure(store);
    return reply;
}

static redisReply *call_with(struct redis_store *store, struct redis_command start,
                             const struct redis_command *rest) {
    redis_add_all(&start, rest);
    return server_call(store, start);
}

redisReply *server_evaluate(struct redis_store *store, enum script script,
                            struct redis_command key_and_arguments) {
    const struct script_text *text = &store->scripts[script];
    redisReply *reply =
        call_with(store, REDIS_COMMAND("EVALSHA", text->sha1, "1"), &key_and_arguments);
    if (!reply && text_starts(redis_error_reply(store->connection), "NOSCRIPT"))
        reply = call_with(store, REDIS_COMMAND("EVAL", text->source, "1"), &key_and_arguments);
    redis_command_free(&key_and_arguments);
    return reply;
}

static bool check_layout(struct redis_store *store, const redisReply *layout) {
    uint64_t version = reply_number(layout);
    if (!*reply_text(layout) || (version >= 1 && version <= REDIS_LAYOUT))
        return true;
    store->refused = true;
    return error_set(&store->error,
                     "the data in Redis has layout version %.20s, and this agenttap knows only "
                     "versions up to %d; upgrade agenttap, or choose another redis.prefix",
                     reply_text(layout), REDIS_LAYOUT);
}

static bool take_status(struct redis_store *store, const redisReply *fields, bool we_wrote) {
    if (!check_layout(store, reply_item(fields, AT_LAYOUT)))
        return false;
    struct redis_status *status = &store->status;
    uint64_t writes = reply_number(reply_item(fields, AT_WRITES));
    if (writes != status->writes + we_wrote) {
        store->era++;
        store->shared |= writes > status->writes + we_wrote;
    }
    status->serial++;
    status->fetched = clock_steady();
    status->writes = writes;
    status->outbox = reply_number(reply_item(fields, AT_OUTBOX));
    status->applied = reply_number(reply_item(fields, AT_WRITER));
    snprintf(status->news, sizeof status->news, "%s", reply_text(reply_item(fields, AT_NEWS)));
    snprintf(status->approvals, sizeof status->approvals, "%s",
             reply_text(reply_item(fields, AT_APPROVALS)));
    if (!status->outbox)
        store->delivered = MAX(store->delivered, status->applied);
    return true;
}

bool server_run(struct redis_store *store, enum script script, struct redis_command arguments,
                struct script_result *out) {
    struct redis_command all = REDIS_COMMAND(store->meta_key, store->base, store->writer);
    redis_add_number(&all, server_now(store) / MILLISECOND);
    redis_add_number(&all, store->lookback / MILLISECOND);
    redis_add_all(&all, &arguments);
    redis_command_free(&arguments);
    redisReply *reply = server_evaluate(store, script, all);
    if (!reply)
        return false;
    *out = (struct script_result){reply, reply_text(reply_item(reply, 0)), reply_item(reply, 2)};
    bool we_wrote = script == SCRIPT_WRITE && text_equal(out->word, "done");
    if (out->details ? take_status(store, reply_item(reply, 1), we_wrote)
                     : error_set(&store->error, "Redis gave a script's reply in an unknown form"))
        return true;
    freeReplyObject(reply);
    return false;
}

static bool fetch_status(struct redis_store *store) {
    redisReply *reply =
        server_call(store, REDIS_COMMAND("HMGET", store->meta_key, "layout", "writes", "news",
                                         "outbox", "approvals", store->writer));
    bool taken = reply && take_status(store, reply, false);
    freeReplyObject(reply);
    return taken;
}

/* A write whose reply was lost belongs in the journal only if it was applied. */
static void resolve_doubt(struct redis_store *store) {
    if (store->in_doubt.count && store->status.applied == store->sequence) {
        store->applied = store->sequence;
        journal_add(&store->journal, store->sequence, server_now(store), &store->in_doubt);
    }
    redis_command_free(&store->in_doubt);
}

static bool catch_up(struct redis_store *store) {
    return store->status.applied >= store->applied || redis_replay(store);
}

bool server_ready(struct redis_store *store) {
    uint64_t generation = redis_connect(store->connection);
    if (!generation) {
        note_failure(store);
        return false;
    }
    if (generation != store->generation || store->in_doubt.count) {
        store->era++;
        if (!fetch_status(store))
            return false;
        resolve_doubt(store);
        store->generation = generation;
    }
    return catch_up(store);
}

bool server_poll(struct redis_store *store, uint64_t *status_seen) {
    if (!server_ready(store))
        return false;
    bool fresh = *status_seen != store->status.serial &&
                 clock_steady() - store->status.fetched < STATUS_LIFE;
    if (!fresh && !(fetch_status(store) && catch_up(store)))
        return false;
    *status_seen = store->status.serial;
    return true;
}
