/* The self-contained page: the assets, and records as JSON. Telemetry never becomes markup here,
 * and the scripts only ever set it as text. The console is made of the same parts. */
#pragma once
#include <stdio.h>

#include "sensor/base/embedded.h"
#include "sensor/policy/rules/rules.h"

/* Takes over `files`, an array that describes the inputs. It may be NULL. */
void page_begin(FILE *out, const struct rules *rules, json_t *files);
void page_add_record(FILE *out, const json_t *record);
void page_end(FILE *out);
/* Appends a whole page with the array's records. False for lack of memory. */
MUST_USE bool page_of_records(const struct rules *rules, const json_t *records, struct buffer *out);

/* Appends the files whose names end so, but for those that start with `except`, which may be NULL.
 */
void page_join_assets(const struct embedded_file *files, const char *suffix, const char *except,
                      struct buffer *out);
/* Adds `signals` and `glossary`: the rules' words for signals and blind spots. */
void page_add_terms(json_t *object, const struct rules *rules);
