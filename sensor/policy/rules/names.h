/* Programs' names in one form, and sets of them. */
#pragma once
#include "parsers/base/text.h"
#include "sensor/policy/rules/index.h"

enum { NAME_CUT_LENGTH = 15 }; /* Linux keeps no more of a process's name */

/* The last part of a path in lower case, without .exe and the like or a login shell's dash. */
const char *program_name(const char *path, struct arena *arena);
/* The length of "python" in "python3.12". */
size_t name_without_version(const char *name);

/* text_glob(), with most misses decided by the first byte. */
static inline bool glob_fits(const char *pattern, const char *text) {
    return (*pattern == '*' || *pattern == '?' || ascii_lower(*pattern) == ascii_lower(*text)) &&
           text_glob(pattern, text);
}

struct name_set {
    struct index exact;
    struct filed *loose; /* patterns, in the order to try them */
};

/* Borrows `name`, which is lower case and may be a pattern. */
void name_set_add(struct name_set *set, const char *name, const void *value, struct arena *arena);
/* The values under exactly this name, the last added first; else under a pattern that fits. */
const struct filed *name_set_find(const struct name_set *set, const char *name);
