/* Judges SQL by statement. Comments and literals never count. */
#pragma once
#include "parsers/base/buffer.h"
#include "parsers/wire/verbs.h"

/* Dialects differ in what ends a literal or starts a comment. */
enum sql_dialect {
    SQL_STANDARD, /* PostgreSQL, SQLite, SQL Server and the unknown */
    SQL_MYSQL,
};

enum { SQL_OBJECT_SIZE = 128 };

struct sql_action {
    char verb[VERB_SIZE];         /* "DROP TABLE", "TRUNCATE", "DELETE" ...; empty if harmless */
    char object[SQL_OBJECT_SIZE]; /* "public.orders", without quotes; may be empty; never a value */
    /* For text that may have been cut short. */
    bool terminated;   /* a semicolon ended the statement */
    bool rests_on_end; /* more text, such as a WHERE, could have made it harmless */
};

/* Takes the next statement from `text`; false when none is left. One of `verbs` makes it
 * destructive, also inside WITH, EXPLAIN ANALYZE, a DO block or the text that EXECUTE runs. */
bool sql_next_statement(struct cursor *text, enum sql_dialect dialect, const struct verbs *verbs,
                        struct sql_action *out);
/* The first destructive statement, if there is one. */
bool sql_find_destructive(struct cursor text, enum sql_dialect dialect, const struct verbs *verbs,
                          struct sql_action *out);
/* Appends `text` with `?` for each string and number, and without comments. */
void sql_redact(struct cursor text, enum sql_dialect dialect, struct buffer *out);
/* Whether the first statement starts with these keywords, such as "rollback to". */
bool sql_starts_with(struct cursor text, enum sql_dialect dialect, const char *phrase);
