/* What the rules add to the readers that are written in C. */
#pragma once
#include "parsers/base/text.h"
#include "parsers/wire/verbs.h"

struct feed_catalog {
    const struct mapping *const *mappings; /* the operator's own first */
    size_t mapping_count, own_count;
    struct verbs verbs;       /* for SQL in a server's log */
    struct text_list bridges; /* interfaces whose addresses are left out, for list_selects() */
};

const struct mapping *catalog_find(const struct feed_catalog *catalog,
                                   const char *name); /* or NULL */
/* The names that a feed's `format` takes, by number; NULL after the last. */
const char *feed_format_name(const struct feed_catalog *catalog, size_t number);
