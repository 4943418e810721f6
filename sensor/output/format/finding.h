/* What the formats share. A finding is an alert, a session, a correction, a health record or an
 * audit record: the types that every format can express. */
#pragma once
#include "sensor/output/view.h"

bool is_finding(enum record_type type);
/* The stage, change, condition or action. */
const char *finding_subtype(const struct record_view *finding);
/* A short heading, such as "claude-code on dev-01 (ana): active". */
const char *finding_title(const struct record_view *finding, struct arena *arena);
/* The evidence that best stands for the traffic, or an empty item. */
struct evidence_view finding_connection(const struct record_view *finding);
/* "T1071" for "T1071.001". */
const char *attack_technique(const char *id, struct arena *arena);

/* Sets the dotted `path` in `object`, making the objects on the way. Takes over `value`. Does
 * nothing for NULL, null or an empty array, so that no empty objects appear. */
void put_json(json_t *object, const char *path, json_t *value);
void put_text(json_t *object, const char *path, const char *text);
void put_number(json_t *object, const char *path, int64_t number); /* nothing for 0 */
void put_texts(json_t *object, const char *path, struct text_list texts);

json_t *ocsf_document(const struct record_view *finding, struct arena *arena);
json_t *ecs_document(const struct record_view *finding, struct arena *arena);
void cef_line(const struct record_view *finding, struct arena *arena, struct buffer *out);
void text_lines(const struct record_view *finding, struct buffer *out);
