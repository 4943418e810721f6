/* The body of a webhook's request: a JSON document whose texts hold {{FIELD}} or {{FIELD|FILTER}}.
 * Values go into the parsed document, so no record can change its structure. Any thread. */
#pragma once
#include "sensor/policy/config/config.h"

/* `name` is a built-in template's or a path. Checks every placeholder. A new reference, or NULL. */
json_t *template_load(const char *name, struct error *error);
/* `format` is that of {{record|json}}. */
void template_fill(const json_t *template, const json_t *record, enum format format,
                   struct buffer *out);
