/* One session told for a person, as `agenttap show` prints it. */
#pragma once
#include "sensor/base/record.h"

void story_tell(struct buffer *out, const json_t *session, const json_t *trail, bool colour);
/* Why the session may be about another machine than the one that it names, or NULL. */
const char *story_host_doubt(const json_t *session);
void story_add_container(struct buffer *out, const json_t *container);

/* tree.c: the processes that the evidence names. False, with nothing added, if there are none. */
bool story_add_tree(struct buffer *out, const json_t *evidence);
