/* When each of the in-memory store's partitions is due: a binary heap. A zeroed struct is empty. */
#pragma once
#include "parsers/base/arena.h"

struct deadline {
    nanos time;
    const char *name;
    size_t place;
};

struct deadlines {
    void **heap; /* of struct deadline */
    size_t count, capacity;
};

/* Borrows both, and sets the time to TIME_NEVER. */
void deadlines_add(struct deadlines *deadlines, struct deadline *deadline, const char *name);
void deadlines_move(struct deadlines *deadlines, struct deadline *deadline, nanos time);
void deadlines_remove(struct deadlines *deadlines, struct deadline *deadline);
/* Lists the names with that prefix that are due by `now`, by time and then name. */
size_t deadlines_passed(const struct deadlines *deadlines, const char *prefix, nanos now,
                        struct arena *arena, const char ***names);
void deadlines_free(struct deadlines *deadlines);
