/* The store in one SQLite file. One process runs an engine on it; any number may read it and record
 * decisions meanwhile. It archives nothing. It opens the file when first used, and tries again
 * after each failure. A sighting may outlast the lookback by an hour. */
#pragma once
#include "sensor/policy/config/config.h"
#include "sensor/store/store.h"

#define SQLITE_STORE_FILE "store.sqlite"

/* The store in `folder`. Only with `create` does it make the file, which is for the sensor. */
struct store *sqlite_store_new(const char *folder, const struct config *config, bool create);
/* A store in a file without a name, which caches `memory` bytes of it. `folder` may be NULL for
 * $TMPDIR. After a failure it stays unavailable. */
struct store *sqlite_store_temporary(const char *folder, size_t memory, nanos lookback,
                                     struct error *error);
