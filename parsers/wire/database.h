/* Finds destructive statements on one cleartext PostgreSQL, MySQL or Redis connection. The content
 * tells which, so any port will do, and so will a connection joined late or seen one way. */
#pragma once
#include "parsers/wire/sql.h"

enum { DATABASE_READER_MEMORY = 16384 }; /* what one usually holds, for the caller's accounts */

enum database_kind { DATABASE_UNKNOWN, DATABASE_POSTGRES, DATABASE_MYSQL, DATABASE_REDIS };
enum database_result { DATABASE_ATTEMPTED, DATABASE_SUCCEEDED, DATABASE_FAILED };

/* The caller's note of which packet some bytes came in. It is only copied. */
struct database_packet {
    nanos time;
    const char *source;
    uint64_t record;
};

struct database_statement {
    enum database_kind kind;
    struct sql_action action;
    enum database_result result;
    struct database_packet packet; /* of the packet that completed the statement */
};

/* Called with DATABASE_ATTEMPTED when a statement is sent, and again if a reply shows its result.
 * In a transaction that waits for its end, and a rollback counts as failure.
 * `statement` is valid only during the call. */
typedef void database_report_fn(void *context, const struct database_statement *statement);

struct database_bytes {
    struct cursor bytes; /* the side's next bytes in order, split anywhere */
    bool from_client;
    bool after_gap; /* bytes before these were lost */
    struct database_packet packet;
};

struct database_reader;

struct database_reader *database_reader_new(void);         /* NULL if it cannot allocate */
void database_reader_free(struct database_reader *reader); /* accepts NULL */
/* Feed both sides. It buffers up to 64 KB of one statement. False when there is no point in going
 * on: the connection turned to TLS or compression, or is plainly none of these. */
bool database_read(struct database_reader *reader, const struct database_bytes *input,
                   const struct verbs *verbs, database_report_fn *report, void *context);
enum database_kind database_kind(const struct database_reader *reader);
size_t database_reader_memory(const struct database_reader *reader); /* what it holds now */
