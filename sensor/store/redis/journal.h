/* This process's latest writes, kept to be sent again to a Redis that has lost them. Above its cap
 * it forgets the oldest. */
#pragma once
#include "sensor/store/redis/client/connection.h"

struct journal_entry {
    struct journal_entry *newer;
    uint64_t sequence;
    nanos time;
    struct redis_command body;
};

struct journal {
    struct journal_entry *oldest, *newest;
    size_t bytes, cap;
    uint64_t forgotten; /* the sequence of the last entry dropped */
};

/* Takes over `body`, and leaves it empty. */
void journal_add(struct journal *journal, uint64_t sequence, nanos time,
                 struct redis_command *body);
void journal_forget_before(struct journal *journal, nanos time);
