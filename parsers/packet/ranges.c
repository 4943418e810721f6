#include "parsers/packet/ranges.h"

#include <string.h>

void ranges_fill(struct ranges *ranges, uint8_t *buffer, uint32_t start, struct cursor bytes) {
    if (bytes.left == 0)
        return;
    struct byte_range *items = ranges->items;
    uint32_t end = start + (uint32_t)bytes.left, first = 0;
    while (first < ranges->count && items[first].end < start)
        first++;
    uint32_t after = first;
    while (after < ranges->count && items[after].start <= end)
        after++;
    if (after == first && ranges->count == RANGES_MAX)
        return;

    uint32_t at = start;
    for (uint32_t i = first; i < after; i++) {
        if (at < items[i].start)
            memcpy(buffer + at, bytes.at + (at - start), items[i].start - at);
        at = items[i].end;
    }
    if (at < end)
        memcpy(buffer + at, bytes.at + (at - start), end - at);

    struct byte_range joined = {start, end};
    if (after > first)
        joined =
            (struct byte_range){MIN(start, items[first].start), MAX(end, items[after - 1].end)};
    memmove(items + first + 1, items + after, (ranges->count - after) * sizeof *items);
    items[first] = joined;
    ranges->count += 1 - (after - first);
}
