#include "sensor/base/table.h"

#include <stdlib.h>
#include <string.h>

#include "parsers/base/memory.h"
#include "sensor/base/hash.h"
#include "sensor/base/list.h"

struct table_node {
    struct table_node *chain, *older, *newer;
    uint32_t hash, key_size;
    size_t value_size;
    uint64_t value[]; /* then the key */
};

static struct table_node *node_of(const void *value) {
    return (struct table_node *)((char *)value - offsetof(struct table_node, value));
}

static void *value_of(struct table_node *node) {
    return node ? node->value : NULL;
}

const void *table_key(const void *value) {
    return (const char *)value + node_of(value)->value_size;
}

static struct table_node **bucket_of(const struct table *table, uint32_t hash) {
    return &table->buckets[hash & (table->bucket_count - 1)];
}

static void *search(const struct table *table, uint32_t hash, const void *key, size_t key_size) {
    if (!table->buckets)
        return NULL;
    for (struct table_node *node = *bucket_of(table, hash); node; node = node->chain)
        if (node->hash == hash && node->key_size == key_size &&
            memcmp(table_key(node->value), key, key_size) == 0)
            return node->value;
    return NULL;
}

void *table_find(const struct table *table, const void *key, size_t key_size) {
    if (table->count == 0)
        return NULL;
    return search(table, (uint32_t)hash_keyed(hash_secret(), key, key_size), key, key_size);
}

static void chain(struct table *table, struct table_node *node) {
    struct table_node **bucket = bucket_of(table, node->hash);
    node->chain = *bucket;
    *bucket = node;
}

static void *allocate(const struct table *table, size_t size) {
    return table->arena ? arena_alloc(table->arena, size) : must_alloc(size);
}

static void release(const struct table *table, void *memory) {
    if (!table->arena)
        free(memory);
}

static void grow(struct table *table) {
    release(table, table->buckets);
    table->bucket_count = MAX(2 * table->bucket_count, table->arena ? 64 : 4);
    table->buckets = allocate(table, table->bucket_count * sizeof(struct table_node *));
    for (struct table_node *node = table->oldest; node; node = node->newer)
        chain(table, node);
}

void *table_get(struct table *table, const void *key, size_t key_size, size_t value_size,
                bool *added) {
    uint32_t hash = (uint32_t)hash_keyed(hash_secret(), key, key_size);
    void *value = search(table, hash, key, key_size);
    if (added)
        *added = !value;
    if (value)
        return value;
    if (!table->buckets || table->count >= table->bucket_count)
        grow(table);
    struct table_node *node = allocate(table, sizeof *node + value_size + key_size + 1);
    node->hash = hash;
    node->key_size = (uint32_t)key_size;
    node->value_size = value_size;
    memcpy((char *)node->value + value_size, key, key_size);
    chain(table, node);
    LIST_LINK_NEWEST(table, node);
    table->count++;
    return node->value;
}

void table_remove(struct table *table, void *value) {
    struct table_node *node = node_of(value), **link = bucket_of(table, node->hash);
    while (*link != node)
        link = &(*link)->chain;
    *link = node->chain;
    LIST_UNLINK(table, node);
    table->count--;
    release(table, node);
}

void table_touch(struct table *table, void *value) {
    struct table_node *node = node_of(value);
    LIST_UNLINK(table, node);
    LIST_LINK_NEWEST(table, node);
}

void *table_oldest(const struct table *table) {
    return value_of(table->oldest);
}

void *table_newer(const void *value) {
    return value_of(node_of(value)->newer);
}

void table_free(struct table *table) {
    for (struct table_node *node = table->oldest, *newer; node; node = newer) {
        newer = node->newer;
        release(table, node);
    }
    release(table, table->buckets);
    *table = (struct table){.arena = table->arena};
}
