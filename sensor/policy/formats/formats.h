/* The feed formats that rule files describe, and the verbs and names that readers need. Open feeds
 * outlive a reload of the rules, so a set of formats has its own memory and counts its holders. Any
 * thread may use one. */
#pragma once
#include "parsers/feeds/catalog.h"
#include "sensor/policy/config/config.h"
#include "sensor/policy/config/document.h"

struct feed_formats;

/* Copies the verbs and the bridges' names. It has no formats yet, and the caller holds it. */
struct feed_formats *feed_formats_new(const struct verbs *verbs, struct text_list bridges);
void feed_formats_drop(struct feed_formats *formats); /* accepts NULL */
/* Copies one entry of `formats`. The operator's own are tried before the built-in ones. */
MUST_USE bool feed_formats_add(struct feed_formats *formats, const struct node *node, bool built_in,
                               struct error *error);
/* Fails if one of the configuration's `feeds` insists on a format that does not exist. */
MUST_USE bool feed_formats_cover(const struct feed_formats *formats, const struct config *config,
                                 struct error *error);
/* Adds a sentence for each example of that format that fails, and returns how many it ran. */
size_t feed_formats_run_examples(const struct feed_formats *formats, const char *id,
                                 struct text_list *failures, struct arena *arena);
const struct feed_catalog *feed_formats_catalog(const struct feed_formats *formats); /* or NULL */
bool feed_formats_equal(const struct feed_formats *a,
                        const struct feed_formats *b); /* accepts NULL */

/* Feeds that are opened from now on, anywhere in the process, are read with these. */
void feed_formats_use(struct feed_formats *formats);
/* Those, to be dropped by the caller. NULL until there are any. */
struct feed_formats *feed_formats_in_use(void);
