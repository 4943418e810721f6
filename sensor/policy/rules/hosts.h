/* Patterns for host names. A leading "*." stands for one or more labels, any other `*` stays inside
 * its label, and the label `{region}` stands for one like eu-west-1. */
#pragma once
#include "parsers/base/text.h"
#include "sensor/policy/rules/index.h"

struct host_set {
    struct index by_domain; /* under the last two labels */
    struct filed *loose;    /* patterns with a wildcard in those */
};

/* Borrows `pattern`, which is lower case. */
void host_set_add(struct host_set *set, const char *pattern, const void *value,
                  struct arena *arena);
/* An exact name wins, then the pattern with the most literal characters, then the last added. */
const void *host_set_find(const struct host_set *set, const char *name, size_t length);
bool host_patterns_fit(struct text_list patterns, const char *name); /* accepts NULL */
