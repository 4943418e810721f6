/* Redaction in two steps: hide.c notes what must go, and redact.c writes the line without it. */
#pragma once
#include "sensor/policy/rules/walk.h"

struct edit {
    size_t start, end;
    const char *text; /* what takes its place */
};

void source_edit(struct walk *walk, struct script_source *source, size_t start, size_t end,
                 const char *text);
/* Between those two places in its text. */
void hide_in_source(struct walk *walk, struct script_source *source, size_t start, size_t end);
void hide_in_invocation(struct walk *walk, struct invocation *invocation);
/* For argument number `at`. In hide_operands.c. */
void hide_unless_safe(struct walk *walk, const struct invocation *invocation, size_t at);
/* The whole line, cut to the length of evidence. */
const char *walk_redact(struct walk *walk);
/* The same for the one command that holds the invocation, perhaps with the pipeline before it.
 * Adds the bytes that it looked at to `work`. */
const char *walk_cite(struct walk *walk, const struct invocation *invocation, bool with_pipeline,
                      size_t *work);
