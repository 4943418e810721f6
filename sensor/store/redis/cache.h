/* Copies of the partitions that this process has used, each as of one version. Above its cap it
 * forgets those used longest ago. */
#pragma once
#include "sensor/base/table.h"
#include "sensor/store/store.h"

struct cached_partition {
    struct table entries;
    size_t bytes;
    bool whole; /* whether `entries` is all of `version` */
    uint64_t version;
    uint64_t current_in; /* the `era` in which it was last known to be current */
    bool listed;         /* by `due`, and not loaded since */
    nanos used;
    nanos listed_due; /* TIME_NEVER if it has not been */
};

struct cache {
    struct table partitions;
    size_t bytes, cap;
    nanos now;
};

/* Finds or adds it. The pointer lasts until the next call of this function. */
struct cached_partition *cache_partition(struct cache *cache, const char *name);
/* Empties it and calls it whole, ready for the entries of `version`. */
void cache_restart(struct cache *cache, struct cached_partition *partition, uint64_t version);
/* Unless `always`, an entry replaces only one with a lower revision. */
void cache_put(struct cache *cache, struct cached_partition *partition,
               const struct store_entry *entry, bool always);
void cache_remove(struct cache *cache, struct cached_partition *partition, uint64_t id);
struct store_entries cache_copy(const struct cached_partition *partition, struct arena *arena);
/* Forgets those that have not been used for long, which may no longer exist. */
void cache_advance(struct cache *cache, nanos now);
void cache_free(struct cache *cache);
