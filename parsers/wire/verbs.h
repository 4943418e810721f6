/* The statements that count as destructive. The rules name them, and the readers of SQL and of
 * Redis know only where in a statement to look. */
#pragma once
#include "parsers/base/base.h"

enum { VERB_SIZE = 48 };

/* docs/databases.md describes each. */
enum verb_form {
    VERB_SQL_OBJECT,
    VERB_SQL_SERVER,
    VERB_SQL_ROWS,
    VERB_SQL_ALTERATION,
    VERB_REDIS,
    VERB_REDIS_SCRIPT,
    VERB_FORM_COUNT
};

struct verb {
    char phrase[VERB_SIZE]; /* keywords in upper case, with one space between them */
    char name[VERB_SIZE];   /* what is reported; empty where the phrase is harmless */
    unsigned min_keys;      /* that a Redis command must name */
};

/* In each form, the first verb that fits decides. */
struct verbs {
    struct verb_list {
        struct verb *items;
        size_t count;
    } forms[VERB_FORM_COUNT];
};

#define VERBS_EACH(verb_, verbs, form)                                                             \
    for (const struct verb *verb_ = (verbs)->forms[form].items;                                    \
         verb_ && verb_ < (verbs)->forms[form].items + (verbs)->forms[form].count; verb_++)
