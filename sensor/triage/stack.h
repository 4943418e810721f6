/* Stack counting: each agent, provider, editor, chat site and container runtime, by host and user.
 */
#pragma once
#include "sensor/triage/casebook.h"

struct stack_row {
    const char *kind, *name, *host, *host_id, *user; /* the last three are NULL in a total */
    uint64_t count, approved;                        /* sessions, or else sightings */
    nanos first, last;
    uint64_t hosts, users;
    const struct stack_row *total; /* of its kind and name */
};

/* A zeroed struct is empty. */
struct stack {
    struct stack_row **rows; /* rare ones first; each total comes before its rows */
    size_t count;
    struct table by_key, members;
    struct arena arena;
};

MUST_USE bool stack_count(struct stack *stack, struct casebook *book, struct error *error);
void stack_free(struct stack *stack);

/* draft.c: a configuration with an approval for each unapproved agent, host and user. */
MUST_USE bool stack_draft_approvals(struct casebook *book, nanos now, struct buffer *out,
                                    struct error *error);
