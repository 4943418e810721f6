/* What the formats share: a record sorted into the parts that each of them maps. */
#pragma once
#include "sensor/base/record.h"

enum finding_kind {
    FINDING_ALERT,
    FINDING_SESSION,
    FINDING_CORRECTION,
    FINDING_HEALTH,
    FINDING_AUDIT,
};

/* Borrows from the record. Absent parts are NULL. */
struct finding {
    const json_t *record;
    enum finding_kind kind;
    const char *type;
    const char *subtype; /* the stage, change, condition or action */
    nanos time;
    enum severity severity;
    const json_t *evidence;
    const json_t *connection; /* the evidence item that best stands for the traffic */
    const json_t *process;    /* likewise, for the agent's process */
};

/* False for a record that is no finding, such as coverage. */
MUST_USE bool finding_read(const json_t *record, struct finding *out);
/* A short heading, such as "active: claude-code on dev-01 (ana)". A new JSON string. */
json_t *finding_title(const struct finding *finding);
/* "T1071" for "T1071.001". A new JSON string. */
json_t *attack_technique(const char *id);

/* Sets the dotted `path` in `object`, making the objects on the way. Takes over `value`. Does
 * nothing for NULL, null or an empty array, so that no empty objects appear. */
void path_set(json_t *object, const char *path, json_t *value);

/* A row of a field mapping. Both are dotted paths. */
struct mapping {
    const char *to, *from;
};
void mappings_apply(json_t *to, const json_t *from, const struct mapping *rows, size_t count);

json_t *ocsf_document(const struct finding *finding);
json_t *ecs_document(const struct finding *finding);
void cef_line(const struct finding *finding, struct buffer *out);
void text_lines(const struct finding *finding, struct buffer *out);
