/* One connection to an SQLite file. A failure sticks: later statements do nothing and give no rows,
 * so an operation checks once, with database_status(). */
#pragma once
#include <sqlite3.h>

#include "sensor/base/table.h"
#include "sensor/store/store.h"

enum database_mode { DATABASE_EXISTING, DATABASE_CREATE, DATABASE_TEMPORARY };

struct database {
    const char *path;
    enum database_mode mode;
    size_t cache_bytes;
    sqlite3 *handle;         /* NULL until it is open */
    struct table statements; /* by the address of their text */
    nanos writing_since;     /* on the steady clock; 0 outside a transaction */
    bool unsynced;           /* a transaction has ended since the last database_sync() */
    bool failed, refused;    /* `refused` means that trying again will not help */
    struct error error;
};

/* `sql` is a string literal. `types` has a letter for each parameter: i for int64_t, t for a text,
 * b for a struct cursor and j for a JSON record or NULL. It opens the file if need be. */
sqlite3_stmt *database_query(struct database *database, const char *sql, const char *types, ...);
/* False after the last row. Read every row, because an unfinished query holds back the log. */
bool database_row(struct database *database, sqlite3_stmt *query);
/* Runs it to its end, and gives the first value of its last row, or 0. */
int64_t database_run(struct database *database, const char *sql, const char *types, ...);
int database_changed_rows(const struct database *database); /* by the last statement */

const char *column_text(sqlite3_stmt *query, int column, struct arena *arena); /* may be NULL */
struct cursor column_bytes(sqlite3_stmt *query, int column, struct arena *arena);

void database_begin(struct database *database); /* unless a transaction is open */
void database_end(struct database *database);   /* commits, if one is */
void database_sync(struct database *database);  /* waits until the disk has what was committed */
/* After a failure, it rolls back and makes the connection usable again. */
enum store_status database_status(struct database *database);
void database_close(struct database *database);
