/* An external sort of byte strings. Items with equal keys stay in the order they were added. */
#pragma once
#include "parsers/base/cursor.h"
#include "sensor/base/error.h"

struct sort_key {
    nanos time;
    uint32_t rank;
};

struct sorter;

/* Keeps about `memory` bytes, and the rest in unlinked files in `folder`, which must last. */
struct sorter *sorter_new(const char *folder, size_t memory);
void sorter_free(struct sorter *sorter); /* accepts NULL */
void sorter_add(struct sorter *sorter, struct sort_key key, struct cursor item);
void sorter_finish(struct sorter *sorter); /* ends the adding */
/* The key of the next item. False at the end or after a failure. */
bool sorter_peek(const struct sorter *sorter, struct sort_key *out);
/* Only after a peek that succeeded. Valid until the next call; overrun after a failure. */
struct cursor sorter_take(struct sorter *sorter);
bool sorter_failed(const struct sorter *sorter, struct error *error); /* `error` may be NULL */
