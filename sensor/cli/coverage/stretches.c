#include "sensor/cli/coverage/stretches.h"

#include <stdlib.h>
#include <string.h>

#include "parsers/base/memory.h"

void stretches_add(struct stretches *stretches, struct span span) {
    if (span.first <= 0)
        return;
    /* Those from `from` up to `to` are near enough to become one with it. */
    size_t to = stretches->count;
    while (to && stretches->items[to - 1].first - span.last > DAY)
        to--;
    size_t from = to;
    while (from && span.first - stretches->items[from - 1].last <= DAY)
        from--;
    if (from < to)
        span = (struct span){MIN(span.first, stretches->items[from].first),
                             MAX(span.last, stretches->items[to - 1].last)};
    else
        stretches->items = must_realloc(stretches->items, (stretches->count + 1) * sizeof span);
    memmove(stretches->items + from + 1, stretches->items + to,
            (stretches->count - to) * sizeof span);
    stretches->items[from] = span;
    stretches->count = from + 1 + stretches->count - to;
}

void stretches_free(struct stretches *stretches) {
    free(stretches->items);
    *stretches = (struct stretches){0};
}
