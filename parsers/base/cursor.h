/* A borrowed view of wire bytes. Reading past the end sets `overrun` for good and yields zeros,
 * so one check at the end covers every read. */
#pragma once
#include "parsers/base/base.h"

struct cursor {
    const uint8_t *at;
    size_t left;
    bool overrun;
};

static inline struct cursor cursor_of(const void *bytes, size_t size) {
    return (struct cursor){.at = bytes, .left = size};
}

static inline struct cursor cursor_take(struct cursor *from, size_t size) {
    if (__builtin_expect(from->overrun || size > from->left, 0)) {
        from->left = 0;
        from->overrun = true;
        return *from;
    }
    struct cursor part = {.at = from->at, .left = size};
    if (size)
        from->at += size;
    from->left -= size;
    return part;
}

/* Big-endian, 1 to 4 bytes. */
static inline uint32_t cursor_uint(struct cursor *from, size_t width) {
    struct cursor field = cursor_take(from, width);
    uint32_t value = 0;
    if (!field.overrun)
        for (size_t i = 0; i < width; i++)
            value = value << 8 | field.at[i];
    return value;
}

/* Takes a big-endian length of `width` bytes, then that many bytes. */
static inline struct cursor cursor_sized(struct cursor *from, size_t width) {
    size_t size = cursor_uint(from, width);
    return cursor_take(from, size);
}
