#include "sensor/store/deadlines.h"

#include <stdlib.h>
#include <string.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"

static void put(struct deadlines *deadlines, struct deadline *deadline, size_t place) {
    deadlines->heap[place] = deadline;
    deadline->place = place;
}

void deadlines_move(struct deadlines *deadlines, struct deadline *deadline, nanos time) {
    struct deadline **heap = deadlines->heap;
    size_t place = deadline->place;
    deadline->time = time;
    for (; place && heap[(place - 1) / 2]->time > time; place = (place - 1) / 2)
        put(deadlines, heap[(place - 1) / 2], place);
    for (size_t child; (child = 2 * place + 1) < deadlines->count; place = child) {
        child += child + 1 < deadlines->count && heap[child + 1]->time < heap[child]->time;
        if (heap[child]->time >= time)
            break;
        put(deadlines, heap[child], place);
    }
    put(deadlines, deadline, place);
}

void deadlines_add(struct deadlines *deadlines, struct deadline *deadline, const char *name) {
    if (deadlines->count == deadlines->capacity) {
        deadlines->capacity = 2 * deadlines->capacity + 1;
        deadlines->heap =
            must_realloc(deadlines->heap, deadlines->capacity * sizeof(struct deadline *));
    }
    *deadline = (struct deadline){.name = name, .place = deadlines->count++};
    deadlines_move(deadlines, deadline, TIME_NEVER);
}

void deadlines_remove(struct deadlines *deadlines, struct deadline *deadline) {
    struct deadline *last = deadlines->heap[--deadlines->count];
    if (last == deadline)
        return;
    last->place = deadline->place;
    deadlines_move(deadlines, last, last->time);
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
    if (deadlines->count && deadlines->heap[0]->time <= now)
        ARENA_PUSH(arena, passed, count, deadlines->heap[0]);
    for (size_t i = 0; i < count; i++) {
        size_t first = 2 * passed[i]->place + 1;
        for (size_t child = first; child < MIN(first + 2, deadlines->count); child++)
            if (deadlines->heap[child]->time <= now)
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
