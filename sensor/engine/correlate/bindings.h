/* Which host held an address when it sent something. */
#pragma once
#include "sensor/engine/correlate/partition.h"

struct bindings {
    const char *site;
    const struct fact **items; /* in time order */
    size_t count;
    const struct fact **of_connections; /* each for one connection from a shared address */
    size_t connection_count;
    const struct fact **rejected; /* claims by matching that lost to another */
    size_t rejected_count;
};

struct bindings bindings_of(const struct partition *partition);
/* Sets the fact's `host`, its tie, and whether the address is shared. */
void bindings_attribute(const struct bindings *bindings, const struct evaluation *evaluation,
                        struct fact *fact);
/* Archives those that can no longer decide anything. */
void bindings_expire(const struct bindings *bindings, struct partition *partition);
