/* Finds the few approvals that can bear on a session, however many there are. */
#pragma once
#include "sensor/base/table.h"
#include "sensor/facts/identity.h"
#include "sensor/policy/config/config.h"

/* In the order in which they were given. */
struct approval_list {
    const struct approval **items;
    size_t count;
};

struct approval_index {
    struct table lists;
};

/* Borrows the array, and allocates in the arena too. */
struct approval_index approval_index_of(const struct approval *approvals, size_t count,
                                        struct arena *arena);
void approval_index_free(struct approval_index *index);
/* Each approval that fits, and some that miss in one field. `agent` and `user` may be NULL. */
struct approval_list approval_index_find(const struct approval_index *index, const char *agent,
                                         const struct resolved_host *host, const char *user,
                                         struct arena *arena);
