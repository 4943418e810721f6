/* One session told for a person, as `agenttap show` prints it. */
#pragma once
#include "sensor/cases/casebook.h"

/* `record` is the session's casebook_record(), and `trail` an array of audit records. */
void story_tell(struct buffer *out, const struct rules *rules, const struct case_session *session,
                const json_t *record, const json_t *trail, bool colour);
void story_add_container(struct buffer *out, const struct container_view *container);

/* tree.c: the processes that the evidence names. False, with nothing added, if there are none. */
bool story_add_tree(struct buffer *out, const struct record_view *session);
