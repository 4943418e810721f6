/* PCRE2 patterns that live in an arena. Any number of threads may match with one. */
#pragma once
#include "parsers/feeds/syntax/value.h"

struct regex;

/* NULL with the cause in `fault`. The result joins `all`, which frees its machine code. */
const struct regex *regex_compile(struct arena *arena, const char *pattern, struct regex **all,
                                  const char **fault);
void regex_free_all(struct regex *all); /* before their arena goes */
/* The first group, or the whole match where there is no group. NULL if the text does not match. */
const char *regex_extract(const struct regex *regex, const char *text, struct arena *arena);
/* A list of the same, for each of the first `most` matches. */
const struct value *regex_extract_all(const struct regex *regex, const char *text, size_t most,
                                      struct arena *arena);
/* An object of the named groups that took part. NULL if the text does not match. */
struct value *regex_groups(const struct regex *regex, const char *text, struct arena *arena);
