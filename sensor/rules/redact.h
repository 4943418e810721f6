/* Redaction in two steps: hide.c marks what must go, and redact.c writes the line without it. */
#pragma once
#include "sensor/rules/walk.h"

struct edit {
    size_t start, end;
    const char *text; /* what takes its place */
};

void source_edit(struct walk *walk, struct source *source, size_t start, size_t end,
                 const char *text);
void hide_in_source(struct walk *walk, struct source *source);
void hide_in_invocation(struct walk *walk, struct invocation *invocation);
/* The line, not yet cut to the length of evidence. Call it once for a walk. */
const char *walk_redact(struct walk *walk);
