/* What the files of the Redis store share. docs/developer/stored-formats.md describes the keys. */
#pragma once
#include "sensor/store/redis.h"
#include "sensor/store/redis/cache.h"
#include "sensor/store/redis/journal.h"

enum {
    REDIS_LAYOUT = 2, /* also in common.lua; it has the keys of layout 1, and reads that too */
    DUE_DIGITS = 19,
    TOKEN_SIZE = 48,
};

#define MICROSECOND (MILLISECOND / 1000)

enum script {
    SCRIPT_WRITE,
    SCRIPT_TAKE,
    SCRIPT_ACKNOWLEDGE,
    SCRIPT_DECIDE,
    SCRIPT_PREVALENCE,
    SCRIPT_CLAIM,
    SCRIPT_COUNT
};

struct script_text {
    const char *source;
    char sha1[41];
};

/* A summary of the whole store, which one command fetches and every script returns. It tells which
 * other reads are worth making. */
struct redis_status {
    uint64_t serial; /* counts fetches */
    nanos fetched;   /* on the steady clock */
    uint64_t writes, outbox;
    uint64_t applied; /* the sequence of our last write that this server has */
    char news[TOKEN_SIZE], approvals[TOKEN_SIZE];
};

/* What is known about the partitions whose names start with one byte. */
struct due_hint {
    uint64_t status_seen, era;
    nanos earliest;
};

struct redis_store {
    struct store store;
    struct arena arena;
    struct redis_connection *connection;
    uint64_t generation; /* of the connection that has been brought up to date */
    struct error error;
    bool refused;
    const char *meta_key, *base; /* `base` starts every other key */
    char writer[TOKEN_SIZE];     /* this process's field in the meta key, and its consumer name */
    struct script_text scripts[SCRIPT_COUNT];
    nanos lookback, max_lateness;
    nanos now; /* as last handed to `due` */

    struct redis_status status;
    uint64_t era; /* changes whenever somebody else may have written */
    bool shared;  /* somebody else has */
    bool claims;  /* `due` leaves out what another process is working on */
    struct cache cache;
    struct due_hint due_hints[UINT8_MAX + 1];
    size_t uncommitted;     /* of the partitions that `due` last listed */
    struct table postponed; /* their commits that wait to be sent together */

    uint64_t sequence, applied; /* of our last write sent, and known to have been applied */
    uint64_t delivered;         /* the messages of writes up to this one have left the outbox */
    uint64_t tokens, losses, commits, conflicts;
    struct journal journal;
    struct redis_command in_doubt; /* the last write, if its reply was lost */
    nanos replays_end;             /* on the steady clock; others may be replaying until then */

    struct {
        uint64_t status_seen;
        char last[TOKEN_SIZE]; /* empty before the first read */
    } news;
    struct {
        uint64_t status_seen;
        bool read;
        char version[TOKEN_SIZE];
    } approvals;
    struct {
        uint64_t status_seen;
        struct redis_command unacknowledged; /* ids */
    } outbox;
};

static inline struct redis_store *redis_store_of(struct store *store) {
    return (struct redis_store *)store;
}

static inline enum store_status status_of(bool done) {
    return done ? STORE_OK : STORE_UNAVAILABLE;
}

/* server.c. On failure, each leaves the cause in `error`. Those that send free their command. */
bool server_prepare_scripts(struct redis_store *store, struct error *error);
nanos server_now(const struct redis_store *store);
uint64_t server_token(struct redis_store *store); /* never 0, and never seen before */
/* Connects and replays as needed. Every operation starts with this or the next. */
bool server_ready(struct redis_store *store);
/* Also fetches the status, unless there is a fresh one that this reader has not seen. */
bool server_poll(struct redis_store *store, uint64_t *status_seen);
/* A key is `base`, `kind` and `name` joined. */
void server_add_key(const struct redis_store *store, struct redis_command *command,
                    const char *kind, const char *name);
struct redis_command server_command(const struct redis_store *store, const char *verb,
                                    const char *kind, const char *name);
redisReply *server_call(struct redis_store *store, struct redis_command command);
redisReply *server_evaluate(struct redis_store *store, enum script script,
                            struct redis_command key_and_arguments);

struct script_result {
    redisReply *reply; /* the caller frees it */
    const char *word;
    const redisReply *details;
};

/* Runs a script that starts with common.lua, and takes in the status that it returns. */
MUST_USE bool server_run(struct redis_store *store, enum script script,
                         struct redis_command arguments, struct script_result *out);

/* encoding.c */
void encode_id(struct redis_command *command, uint64_t id);
void encode_due(struct redis_command *command, nanos due);
void encode_entry(struct redis_command *command, const struct store_entry *entry);
void encode_record(struct redis_command *command, const json_t *record); /* NULL gives "" */
/* Adds a pointer for each of the messages that is about a session. */
void encode_documents(struct redis_command *command, const struct store_document *documents,
                      size_t count, const json_t *messages);
void encode_messages(struct redis_command *command, const json_t *messages);
/* Points into the replies. `rest` gets what follows the id in the field. */
MUST_USE bool decode_entry(const redisReply *field, const redisReply *value,
                           struct store_entry *out, const char **rest);
json_t *decode_record(const redisReply *reply); /* NULL unless it is a JSON object */
/* These accept NULL and any type of reply, giving NULL, "" or 0. */
const redisReply *reply_item(const redisReply *reply, size_t index);
const char *reply_text(const redisReply *reply);
uint64_t reply_number(const redisReply *reply);

/* write.c */
enum store_status redis_append(struct store *base, struct store_entries entries);
enum store_status redis_commit(struct store *base, const struct store_commit *commit);
enum store_status redis_flush(struct store *base, bool durable);
bool redis_send_postponements(struct redis_store *store);
bool redis_replay(struct redis_store *store);

/* read.c */
enum store_status redis_due(struct store *base, const char *prefix, nanos now, size_t limit,
                            struct arena *arena, const char ***partitions, size_t *count);
enum store_status redis_load(struct store *base, const char *name, struct arena *arena,
                             struct store_partition *out);
enum store_status redis_load_block(struct store *base, const char *partition, uint64_t id,
                                   struct arena *arena, struct cursor *out);
enum store_status redis_news(struct store *base, struct arena *arena, struct store_entries *out);
enum store_status redis_prevalence(struct store *base, const char *agent, const char *host_id,
                                   nanos at, struct prevalence *out);
enum store_status redis_approvals(struct store *base, json_t **out);

/* scan.c */
enum store_status redis_entries(struct store *base, store_entry_fn *each, void *context);
enum store_status redis_documents(struct store *base, const char *type, const char *id_start,
                                  record_fn *each, void *context);
enum store_status redis_document(struct store *base, const char *type, const char *id,
                                 json_t **out);
enum store_status redis_changes(struct store *base, uint64_t *cursor, store_change_fn *each,
                                void *context);

/* outbox.c */
enum store_status redis_drain(struct store *base, record_fn *deliver, bool (*sync)(void *context),
                              void *context);
enum store_status redis_decide(struct store *base, const struct store_decision *decision,
                               json_t *tickets);
enum store_status redis_peek(struct store *base, const char *ticket, json_t **out);
enum store_status redis_withdraw(struct store *base, const char *ticket);
