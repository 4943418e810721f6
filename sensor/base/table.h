/* A hash table from byte strings to values that it owns. A zeroed struct is empty. The hash is
 * keyed, and iteration follows insertion, so order never depends on it. Values never move. The
 * caller sets the cap. One thread at a time. */
#pragma once
#include "parsers/base/arena.h"

struct table {
    struct table_node **buckets;
    struct table_node *oldest, *newest;
    size_t count, bucket_count;
    struct arena *arena; /* if set, the table lies there and needs no table_free() */
};

void *table_find(const struct table *table, const void *key, size_t key_size);
/* Finds the value, or adds a zeroed one as the newest. `added` may be NULL. */
void *table_get(struct table *table, const void *key, size_t key_size, size_t value_size,
                bool *added) __attribute__((returns_nonnull));
void table_remove(struct table *table, void *value);
void table_touch(struct table *table, void *value); /* makes it the newest */
void *table_oldest(const struct table *table);      /* NULL when empty */
void *table_newer(const void *value);               /* NULL after the newest */
const void *table_key(const void *value);           /* followed by a NUL */
void table_free(struct table *table);               /* leaves it empty */

/* The body may remove `value`, and nothing else. */
#define TABLE_EACH(type, value, table)                                                             \
    for (type *value = table_oldest(table), *value##_next;                                         \
         value && (value##_next = table_newer(value), true); value = value##_next)
