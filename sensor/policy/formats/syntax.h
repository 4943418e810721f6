/* One entry under `formats` in a rule file, as docs/formats.md describes it. */
#pragma once
#include "parsers/feeds/mapping/mapping.h"
#include "sensor/policy/config/schema.h"

/* The result points into `node`. Its patterns are added to `regexes`, which the caller frees. */
MUST_USE bool mapping_read(struct reading *reading, const struct node *node, struct regex **regexes,
                           struct mapping *out);
/* Runs the examples of an entry that has been read, and adds a sentence for each that fails.
 * Returns how many it ran. */
size_t mapping_run_examples(struct feed_catalog catalog, const struct mapping *mapping,
                            const struct node *node, struct text_list *failures,
                            struct arena *arena);
