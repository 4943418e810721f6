/* Records travel between stages as native JSON, laid out in docs/records.md. */
#pragma once
#include <jansson.h>

#include "parsers/base/buffer.h"
#include "parsers/base/ip.h"

enum { RECORD_SCHEMA = 1 };

enum severity { SEVERITY_INFO, SEVERITY_LOW, SEVERITY_MEDIUM, SEVERITY_HIGH, SEVERITY_CRITICAL };
const char *severity_name(enum severity severity);
MUST_USE bool severity_parse(const char *name, enum severity *out); /* accepts NULL */

json_t *record_new(const char *type); /* with `type` and `schema` */
/* Each gives JSON null for NULL, the time 0 or the unknown address. Bad UTF-8 becomes U+FFFD. */
json_t *json_text(const char *text);
json_t *json_time(nanos time);
json_t *json_ip(struct ip ip);
/* Takes over `value`. The second leaves the key out when the value is null. */
void record_set(json_t *object, const char *key, json_t *value);
void record_set_known(json_t *object, const char *key, json_t *value);
void record_set_count(json_t *object, const char *key, uint64_t count);

/* Each accepts a NULL object, and gives NULL or 0 for a missing key or another type. */
const char *record_text(const json_t *object, const char *key);
nanos record_time(const json_t *object, const char *key);
int64_t record_number(const json_t *object, const char *key);
bool record_lists(const json_t *object, const char *key, const char *text);

/* Appends one line of ASCII JSON, without the line break. */
void record_dump(const json_t *record, struct buffer *out);
