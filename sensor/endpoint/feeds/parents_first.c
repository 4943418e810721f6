#include "sensor/endpoint/feeds/parents_first.h"

#include <stdlib.h>

#include "parsers/base/text.h"

struct ordering {
    const struct event *events;
    size_t count;
    const struct event **by_process;
    bool *placed;
    const struct event **result;
    size_t result_count;
};

static int compare_process(const struct event *event, const struct event_host *host, uint32_t pid) {
    if (event->process.pid != pid)
        return ORDER(event->process.pid, pid);
    int order = text_order(event->host.name, host->name);
    return order ? order : text_order(event->host.id, host->id);
}

static int compare_events(const void *left, const void *right) {
    const struct event *a = *(const struct event *const *)left;
    const struct event *b = *(const struct event *const *)right;
    int order = compare_process(a, &b->host, b->process.pid);
    return order ? order : ORDER(a, b);
}

static const struct event *parent_of(const struct ordering *ordering, const struct event *child) {
    uint32_t pid = child->process.parent_pid;
    size_t low = 0, high = ordering->count;
    while (pid && low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_process(ordering->by_process[middle], &child->host, pid) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    bool found = pid && low < ordering->count &&
                 compare_process(ordering->by_process[low], &child->host, pid) == 0;
    return found ? ordering->by_process[low] : NULL;
}

/* Appends the event and its unplaced ancestors, then turns that stretch around. */
static void place(struct ordering *ordering, const struct event *event) {
    size_t first = ordering->result_count;
    for (; event && !ordering->placed[event - ordering->events];
         event = parent_of(ordering, event)) {
        ordering->placed[event - ordering->events] = true;
        ordering->result[ordering->result_count++] = event;
    }
    for (size_t end = ordering->result_count; first + 1 < end; first++, end--) {
        const struct event *swapped = ordering->result[first];
        ordering->result[first] = ordering->result[end - 1];
        ordering->result[end - 1] = swapped;
    }
}

const struct event **parents_first(const struct event *events, size_t count, struct arena *arena) {
    const size_t pointer_size = sizeof(const struct event *);
    struct ordering ordering = {.events = events,
                                .count = count,
                                .by_process = arena_alloc(arena, count * pointer_size),
                                .placed = arena_alloc(arena, count * sizeof(bool)),
                                .result = arena_alloc(arena, count * pointer_size)};
    for (size_t i = 0; i < count; i++)
        ordering.by_process[i] = &events[i];
    qsort(ordering.by_process, count, pointer_size, compare_events);
    for (size_t i = 0; i < count; i++)
        place(&ordering, &events[i]);
    return ordering.result;
}
