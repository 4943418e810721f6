/* Undoes what osquery does to the text of its columns. */
#pragma once
#include "parsers/base/arena.h"

/* All three accept NULL. */
const char *osquery_unescape(struct arena *arena, const char *text);   /* \xNN */
const char *osquery_audit_path(struct arena *arena, const char *text); /* quoted or in hex */
/* The audit publisher orders arguments as text: a0 a1 a10 a2. NULL where that changes nothing. */
const char *osquery_unshuffle(struct arena *arena, const char *line);
