/* JSON (RFC 8259) into a value tree. Written here because a feed has to be read faster than `jq`
 * reads it, which rules out libraries that allocate and hash every member. */
#pragma once
#include "parsers/feeds/syntax/value.h"

/* Reads one object. NULL with the cause in `fault` if the text is anything else. Also takes
 * trailing commas and raw control bytes in strings; \u0000 becomes a space, or nothing at the end.
 */
const struct value *json_read(struct arena *arena, const char *text, size_t size,
                              const char **fault);
/* The same for an object or a list. */
const struct value *json_read_any(struct arena *arena, const char *text, size_t size,
                                  const char **fault);
