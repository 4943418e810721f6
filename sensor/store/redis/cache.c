#include "sensor/store/redis/cache.h"

enum { NODE_OVERHEAD = 80 }; /* of the table and the allocator, roughly */
#define LONGEST_IDLE (6 * HOUR)

struct cached_entry {
    uint64_t id, revision;
    size_t size;
    uint8_t bytes[];
};

static size_t entry_cost(const struct cached_entry *entry) {
    return NODE_OVERHEAD + sizeof *entry + entry->size;
}

static size_t partition_cost(const struct cached_partition *partition) {
    return NODE_OVERHEAD + sizeof *partition + strlen(table_key(partition));
}

static void forget(struct cache *cache, struct cached_partition *partition) {
    cache_restart(cache, partition, 0);
    cache->bytes -= partition_cost(partition);
    table_remove(&cache->partitions, partition);
}

struct cached_partition *cache_partition(struct cache *cache, const char *name) {
    bool added;
    struct cached_partition *partition =
        table_get(&cache->partitions, name, strlen(name), sizeof *partition, &added);
    if (added) {
        partition->listed_due = TIME_NEVER;
        cache->bytes += partition_cost(partition);
    }
    partition->used = cache->now;
    table_touch(&cache->partitions, partition);
    while (cache->bytes > cache->cap && cache->partitions.count > 1)
        forget(cache, table_oldest(&cache->partitions));
    return partition;
}

void cache_restart(struct cache *cache, struct cached_partition *partition, uint64_t version) {
    table_free(&partition->entries);
    cache->bytes -= partition->bytes;
    partition->bytes = 0;
    partition->whole = true;
    partition->version = version;
}

void cache_remove(struct cache *cache, struct cached_partition *partition, uint64_t id) {
    struct cached_entry *entry = table_find(&partition->entries, &id, sizeof id);
    if (!entry)
        return;
    partition->bytes -= entry_cost(entry);
    cache->bytes -= entry_cost(entry);
    table_remove(&partition->entries, entry);
}

void cache_put(struct cache *cache, struct cached_partition *partition,
               const struct store_entry *entry, bool always) {
    const struct cached_entry *old = table_find(&partition->entries, &entry->id, sizeof entry->id);
    if (old && !always && old->revision >= entry->revision)
        return;
    cache_remove(cache, partition, entry->id);
    size_t size = entry->bytes.left;
    struct cached_entry *copy =
        table_get(&partition->entries, &entry->id, sizeof entry->id, sizeof *copy + size, NULL);
    *copy = (struct cached_entry){entry->id, entry->revision, size};
    if (size)
        memcpy(copy->bytes, entry->bytes.at, size);
    partition->bytes += entry_cost(copy);
    cache->bytes += entry_cost(copy);
}

struct store_entries cache_copy(const struct cached_partition *partition, struct arena *arena) {
    const char *name = arena_strdup(arena, table_key(partition));
    struct store_entries copy = {arena_alloc(arena, partition->entries.count * sizeof *copy.items),
                                 0};
    TABLE_EACH(struct cached_entry, entry, &partition->entries) {
        copy.items[copy.count++] = (struct store_entry){
            .partition = name,
            .id = entry->id,
            .revision = entry->revision,
            .bytes = cursor_of(arena_copy(arena, entry->bytes, entry->size), entry->size)};
    }
    return copy;
}

void cache_advance(struct cache *cache, nanos now) {
    cache->now = now;
    for (struct cached_partition *oldest;
         (oldest = table_oldest(&cache->partitions)) && oldest->used < now - LONGEST_IDLE;)
        forget(cache, oldest);
}

void cache_free(struct cache *cache) {
    TABLE_EACH(struct cached_partition, partition, &cache->partitions) {
        forget(cache, partition);
    }
    table_free(&cache->partitions);
}
