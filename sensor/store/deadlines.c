#include "sensor/store/deadlines.h"

#include <stdlib.h>
#include <string.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/base/heap.h"

static bool is_earlier(const void *a, const void *b) {
    return ((const struct deadline *)a)->time < ((const struct deadline *)b)->time;
}

static void note_place(void *deadline, size_t place) {
    ((struct deadline *)deadline)->place = place;
}

static const struct heap_order earliest_first = {is_earlier, note_place};

void deadlines_move(struct deadlines *deadlines, struct deadline *deadline, nanos time) {
    deadline->time = time;
    heap_fix(deadlines->heap, deadlines->count, deadline->place, earliest_first);
}

void deadlines_add(struct deadlines *deadlines, struct deadline *deadline, const char *name) {
    if (deadlines->count == deadlines->capacity) {
        deadlines->capacity = 2 * deadlines->capacity + 1;
        deadlines->heap =
            must_realloc(deadlines->heap, deadlines->capacity * sizeof(struct deadline *));
    }
    *deadline = (struct deadline){.time = TIME_NEVER, .name = name};
    heap_push(deadlines->heap, &deadlines->count, deadline, earliest_first);
}

void deadlines_remove(struct deadlines *deadlines, struct deadline *deadline) {
    heap_remove(deadlines->heap, &deadlines->count, deadline->place, earliest_first);
}

static int by_time(const void *left, const void *right) {
    const struct deadline *a = *(struct deadline *const *)left,
                          *b = *(struct deadline *const *)right;
    return ORDER(a->time, b->time) ?: strcmp(a->name, b->name);
}

size_t deadlines_passed(const struct deadlines *deadlines, const char *prefix, nanos now,
                        struct arena *arena, const char ***names) {
    struct deadline **passed = NULL;
    size_t count = 0, kept = 0;
    if (deadlines->count && ((struct deadline *)deadlines->heap[0])->time <= now)
        ARENA_PUSH(arena, passed, count, deadlines->heap[0]);
    for (size_t i = 0; i < count; i++) {
        size_t first = 2 * passed[i]->place + 1;
        for (size_t child = first; child < MIN(first + 2, deadlines->count); child++)
            if (((struct deadline *)deadlines->heap[child])->time <= now)
                ARENA_PUSH(arena, passed, count, deadlines->heap[child]);
    }
    for (size_t i = 0; i < count; i++)
        if (text_starts(passed[i]->name, prefix))
            passed[kept++] = passed[i];
    if (kept)
        qsort(passed, kept, sizeof(struct deadline *), by_time);
    *names = arena_alloc(arena, kept * sizeof **names);
    for (size_t i = 0; i < kept; i++)
        (*names)[i] = passed[i]->name;
    return kept;
}

void deadlines_free(struct deadlines *deadlines) {
    free(deadlines->heap);
    *deadlines = (struct deadlines){0};
}
