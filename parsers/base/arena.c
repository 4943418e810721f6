#include "parsers/base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "parsers/base/memory.h"

/* Blocks double in size, so that an arena which is reset often soon needs only the one it keeps. */
enum { FIRST_BLOCK = 64 << 10, LARGEST_KEPT = 1 << 20, ALIGNMENT = 16, FIRST_CAPACITY = 4 };

struct arena_block {
    struct arena_block *older;
    size_t used, size;
    _Alignas(ALIGNMENT) uint8_t bytes[];
};

void *arena_reserve(struct arena *arena, size_t size) {
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    struct arena_block *block = arena->newest;
    if (!block || block->size - block->used < size) {
        size_t room = MAX(size, block ? MIN(2 * block->size, LARGEST_KEPT) : FIRST_BLOCK);
        block = must_realloc(NULL, sizeof *block + room);
        *block = (struct arena_block){.older = arena->newest, .size = room};
        arena->newest = block;
    }
    block->used += size;
    return block->bytes + block->used - size;
}

void *arena_alloc(struct arena *arena, size_t size) {
    return memset(arena_reserve(arena, size), 0, size);
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size) {
    void *copy = arena_reserve(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_text(struct arena *arena, const char *text, size_t length) {
    char *copy = arena_reserve(arena, length + 1);
    if (length)
        memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *arena_strdup(struct arena *arena, const char *text) {
    return text ? arena_text(arena, text, strlen(text)) : NULL;
}

char *arena_printf(struct arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    int length = vsnprintf(NULL, 0, format, args);
    va_end(args);
    size_t size = (size_t)MAX(length, 0) + 1;
    char *text = arena_alloc(arena, size);
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}

void *arena_grow(struct arena *arena, void *items, size_t count, size_t item_size) {
    bool full = count >= FIRST_CAPACITY && (count & (count - 1)) == 0;
    if (items && !full)
        return items;
    void *larger = arena_reserve(arena, MAX(2 * count, FIRST_CAPACITY) * item_size);
    return items ? memcpy(larger, items, count * item_size) : larger;
}

void arena_reset(struct arena *arena) {
    struct arena_block *kept = NULL;
    for (struct arena_block *block = arena->newest, *older; block; block = older) {
        older = block->older;
        if (!kept && block->size <= LARGEST_KEPT)
            kept = block;
        else
            free(block);
    }
    if (kept)
        *kept = (struct arena_block){.size = kept->size};
    arena->newest = kept;
}

void arena_free(struct arena *arena) {
    arena_reset(arena);
    free(arena->newest);
    arena->newest = NULL;
}
