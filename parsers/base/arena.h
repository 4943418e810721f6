/* Memory that is freed all at once. A zeroed struct is an empty arena. One thread at a time. */
#pragma once
#include "parsers/base/base.h"

struct arena {
    struct arena_block *newest;
};

void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull)); /* zeroed */
void *arena_reserve(struct arena *arena, size_t size)
    __attribute__((returns_nonnull)); /* not zeroed */
void *arena_copy(struct arena *arena, const void *bytes, size_t size);
char *arena_text(struct arena *arena, const char *text, size_t length); /* adds the NUL */
char *arena_strdup(struct arena *arena, const char *text);              /* NULL gives NULL */
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
/* Returns `items`, or a copy of it, with room for item number `count`. For arrays that start
 * NULL and only ever grow by this call. */
void *arena_grow(struct arena *arena, void *items, size_t count, size_t item_size);
void arena_reset(struct arena *arena); /* keeps one block for reuse */
void arena_free(struct arena *arena);

/* Appends to an arena array: ARENA_PUSH(arena, list, count, value). */
#define ARENA_PUSH(arena, items, count, ...)                                                       \
    do {                                                                                           \
        (items) = arena_grow(arena, items, count, sizeof(__typeof__(*(items))));                   \
        (items)[(count)++] = __VA_ARGS__;                                                          \
    } while (0)
