/* Which bytes of a buffer have arrived. A zero count is empty. */
#pragma once
#include "parsers/base/cursor.h"

enum { RANGES_MAX = 64 };

struct byte_range {
    uint32_t start, end;
};

struct ranges {
    uint32_t count;
    struct byte_range items[RANGES_MAX]; /* sorted, with holes between them */
};

/* Copies `bytes` to `buffer + start`, leaving what has arrived as it is. Changes nothing if that
 * would make too many holes. */
void ranges_fill(struct ranges *ranges, uint8_t *buffer, uint32_t start, struct cursor bytes);

/* How many bytes from the buffer's start have no hole. */
static inline uint32_t ranges_prefix(const struct ranges *ranges) {
    return ranges->count && ranges->items[0].start == 0 ? ranges->items[0].end : 0;
}
