/* Where the files of this folder send their facts, and the settings that they share. */
#pragma once
#include "sensor/facts/destination.h"
#include "sensor/facts/queue.h"

struct reporter {
    const struct policy *policy;
    struct fact_queue *queue;
    char *site; /* NULL for the configuration's */
    nanos since, last_loss;
    size_t table_cap;
    uint64_t evictions, from_middlemen;
    struct arena scratch; /* emptied after each observation */
};

const char *reporter_site(const struct reporter *reporter);
/* Starts a fact with the observation's citation, addresses and name. */
struct fact reporter_fact(const struct reporter *reporter, enum fact_kind kind,
                          const struct observation *observation);
void reporter_put(struct reporter *reporter, const struct fact *fact);
void reporter_withdraw(struct reporter *reporter, const struct fact *fact);
/* Reports the fact only if it is the client's earliest about `subject` in its `period`. */
void reporter_put_earliest(struct reporter *reporter, struct fact *fact, const char *subject,
                           nanos period);
/* Removes entries that are past `horizon` or over the cap. Each must start with the time that it
 * was last heard. `release` may be NULL. */
void reporter_trim(struct reporter *reporter, struct table *table, nanos horizon,
                   void (*release)(void *entry));
