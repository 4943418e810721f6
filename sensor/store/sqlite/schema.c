#include "sensor/store/sqlite/schema.h"

#define SPELLED(number) #number
#define TEXT_OF(macro) SPELLED(macro)

/* Times are nanoseconds since 1970, and each `record` is JSON. AUTOINCREMENT keeps a serial from
 * being used twice, so that it can serve as a cursor. */
/* clang-format off */
const char sqlite_schema[] =
    "BEGIN IMMEDIATE;"
    "PRAGMA application_id = " TEXT_OF(SQLITE_STORE_APPLICATION) ";"
    "PRAGMA user_version = " TEXT_OF(SQLITE_STORE_FORMAT) ";"
    /* `lookback`, `approvals` (a count of changes) and `changes_from` (the oldest good cursor) */
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;"
    "INSERT INTO settings VALUES ('lookback', 0), ('approvals', 1), ('changes_from', 1);"

    /* `initial` is the name's first byte, which tells hosts from addresses. */
    "CREATE TABLE partitions (number INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE,"
    "  initial INTEGER NOT NULL, version INTEGER NOT NULL, due INTEGER NOT NULL);"
    "CREATE INDEX partitions_by_due ON partitions (initial, due, name);"
    "CREATE TABLE entries (partition INTEGER, id INTEGER, revision INTEGER NOT NULL,"
    "  bytes BLOB NOT NULL, PRIMARY KEY (partition, id)) WITHOUT ROWID;"
    "CREATE TABLE blocks (partition INTEGER NOT NULL, id INTEGER NOT NULL, bytes BLOB NOT NULL,"
    "  UNIQUE (partition, id));"
    "CREATE TABLE news (serial INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL,"
    "  partition TEXT NOT NULL, id INTEGER NOT NULL, revision INTEGER NOT NULL,"
    "  bytes BLOB NOT NULL);"

    /* Each write gives a document a new serial. A deleted one stays for a while with no record. */
    "CREATE TABLE documents (serial INTEGER PRIMARY KEY AUTOINCREMENT, type TEXT NOT NULL,"
    "  id TEXT NOT NULL, expires INTEGER NOT NULL, record TEXT, UNIQUE (type, id));"
    "CREATE INDEX documents_by_expiry ON documents (expires);"
    "INSERT INTO sqlite_sequence VALUES ('documents', 1);"

    /* `agents` counts the sightings, so that prevalence costs the same in a fleet of any size. */
    "CREATE TABLE sightings (agent TEXT, host TEXT, first INTEGER NOT NULL, last INTEGER NOT NULL,"
    "  PRIMARY KEY (agent, host)) WITHOUT ROWID;"
    "CREATE INDEX sightings_by_first ON sightings (agent, first);"
    "CREATE TABLE agents (agent TEXT PRIMARY KEY, hosts INTEGER NOT NULL) WITHOUT ROWID;"
    "CREATE TRIGGER sighting_added AFTER INSERT ON sightings BEGIN"
    "  INSERT INTO agents VALUES (new.agent, 1) ON CONFLICT (agent) DO UPDATE SET hosts = hosts + 1;"
    "  END;"
    "CREATE TRIGGER sighting_removed AFTER DELETE ON sightings BEGIN"
    "  UPDATE agents SET hosts = hosts - 1 WHERE agent = old.agent; END;"

    "CREATE TABLE approvals (id TEXT PRIMARY KEY, record TEXT NOT NULL);"
    "CREATE TABLE outbox (serial INTEGER PRIMARY KEY AUTOINCREMENT, record TEXT NOT NULL);"
    "COMMIT;";
/* clang-format on */
