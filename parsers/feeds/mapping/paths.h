/* Finds all the fields that a mapping names in one pass over a record, which is what makes a
 * mapping as cheap as a reader that looks up each field by hand. */
#pragma once
#include "parsers/feeds/syntax/value.h"

enum { PATH_BUCKETS = 256 };

/* A zeroed struct is empty. Each path, and each part of one before a dot, has a slot. */
struct path_index {
    struct path_step *buckets[PATH_BUCKETS];
    struct path_slot *slots;
    size_t count;
};

/* The slot of a dotted path. */
size_t path_index_add(struct path_index *index, struct arena *arena, const char *path);
/* The value in each slot, or NULL. Paths are found as value_at() finds them. They also lead into
 * JSON that is written as a string, and through a list, where they give a list. */
const struct value **path_index_find(const struct path_index *index, const struct value *record,
                                     struct arena *arena);
