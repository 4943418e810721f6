/* The store in Redis, which any number of processes share. Another process's write shows by the
 * second call of an operation, or within 100 ms. `due` needs a prefix of at least one byte, and its
 * `now` is the time by which old data is trimmed. Sightings are kept to the microsecond. A commit
 * that only sets `next_due` may wait for the others of its listing, and reports no conflict. */
#pragma once
#include "sensor/policy/config/config.h"
#include "sensor/store/store.h"

/* Fails only on bad settings; it connects when first used, and again after each failure. Copies
 * what it needs of the config. */
struct store *redis_store_new(const struct config *config, struct error *error);
/* From now on, `due` leaves out what another such store has listed within the last second, so that
 * running engines split the work instead of repeating it. */
void redis_store_share_work(struct store *base);

/* These two are for `doctor`, on a store that has passed `check`. Neither changes anything. */

/* False, with the cause in `last_error`, where the server is read-only or full, or its ACL would
 * stop a sensor. */
bool redis_store_takes_writes(struct store *base);

struct redis_memory {
    uint64_t used, limit; /* 0 where there is no limit, or the server does not tell */
    bool evicts;
};

struct redis_memory redis_store_memory(struct store *base);
