/* What the reader of a database connection shares with the three protocols. */
#pragma once
#include "parsers/wire/database.h"
#include "parsers/wire/prefix.h"

enum {
    DATABASE_WINDOW = 65536, /* no protocol may wait for more bytes than this */
    AWAITED_KEPT = 16,
    PREPARED_KEPT = 16,
};

struct database_side {
    uint8_t *held; /* the start of a message that is not whole yet */
    size_t held_size, held_capacity;
    uint64_t skip; /* bytes to drop before the next message */
    bool in_step;  /* it is known where messages start */
};

/* A destructive statement whose result is not known yet. */
struct awaited {
    struct database_statement statement;
    uint64_t request; /* which of the client's requests held it */
    uint32_t place;   /* which of that request's statements it was */
    enum {
        AWAITED_PREPARED, /* only prepared, so it is reported only if the server refuses it */
        AWAITED_SENT,
        AWAITED_COMMIT, /* it ran, in a transaction that is still open */
    } stage;
};

/* A destructive statement under a name or number, ready to be run. */
struct prepared {
    uint64_t key;
    struct sql_action action;
};

/* Counts of requests and of their statements, which pair the client's with the server's. */
struct position {
    uint64_t request;
    uint32_t place;
};

struct postgres_state {
    bool failed, has_savepoint;
};

struct mysql_state {
    bool awaits_reply, prepares, rolls_back;
    bool ids_unseen; /* the latest statement was prepared, and no reply has given its id */
};

struct redis_state {
    uint64_t arguments, arguments_read, values_left;
    char words[2][VERB_SIZE]; /* the command's first arguments, where they are short */
    char database[8];
    char script_verb[VERB_SIZE];
    bool replies_uncounted;
};

struct database_reader {
    const struct database_protocol *protocol; /* NULL until the content tells */
    struct database_side client, server;
    bool server_spoke_last, over;
    unsigned misses;

    struct position sent, answered;
    uint64_t text_left; /* of the SQL that the client is in the middle of */
    size_t awaited_count, prepared_added;
    struct awaited awaited[AWAITED_KEPT];
    struct prepared prepared[PREPARED_KEPT];
    union {
        struct postgres_state postgres;
        struct mysql_state mysql;
        struct redis_state redis;
    } state;

    /* Of the call in progress. */
    struct database_packet packet;
    const struct verbs *verbs;
    database_report_fn *report;
    void *context;
};

/* Reads one message or its start, and sets its side's `skip` for the rest. With PARSE_NEED_MORE it
 * changes nothing, and is called again with a longer prefix. PARSE_BAD: the side is out of step. */
typedef enum parse_status message_fn(struct database_reader *reader, struct cursor *stream);

struct database_protocol {
    enum database_kind kind;
    enum sql_dialect dialect;
    /* Whether a client's message starts here: PARSE_OK, PARSE_NEED_MORE or PARSE_OTHER. */
    enum parse_status (*recognise)(struct cursor bytes);
    message_fn *read_request, *read_reply;
};

extern const struct database_protocol postgres_protocol, mysql_protocol, redis_protocol;

static inline bool is_one_of(uint8_t type, const char *types) {
    return type && strchr(types, type);
}

/* Judges as many of `size` bytes as there are: PARSE_OTHER at one that SQL would not have. */
enum parse_status expect_text(struct cursor bytes, size_t size);

/* statements.c */

/* Reads the next of `text_left` bytes of SQL, and sends each statement. */
enum parse_status statements_read_text(struct database_reader *reader, struct cursor *stream);
/* The one statement in `text`, which is `whole` or cut short. */
struct sql_action statements_judge(const struct database_reader *reader, struct cursor text,
                                   bool whole);
/* Counts a statement, and reports it if it is destructive. `action` may be NULL. */
void statements_send(struct database_reader *reader, const struct sql_action *action);
/* Notes that the current request only prepares `action`. */
void statements_offer(struct database_reader *reader, const struct sql_action *action);
/* The client goes on to its next request. */
void statements_end_request(struct database_reader *reader);
/* The server finished the next statement of the request that it is answering. */
void statements_complete(struct database_reader *reader);
/* The server refused that statement, and so the rest of the request. */
void statements_refuse(struct database_reader *reader);
/* Ends the wait of those that ran. With DATABASE_ATTEMPTED their result stays unknown. */
void statements_end_transaction(struct database_reader *reader, enum database_result result);
/* The server goes on to the next request. */
void statements_end_reply(struct database_reader *reader);
/* Replies can no longer be paired with what was sent. */
void statements_lose_track(struct database_reader *reader);

/* A harmless or NULL `action` only forgets the key. The oldest gives way when there is no room. */
void prepared_set(struct database_reader *reader, uint64_t key, const struct sql_action *action);
const struct sql_action *prepared_find(const struct database_reader *reader, uint64_t key);
