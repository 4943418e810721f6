/* Facts that outlive the observation that they came from, as the values of a table. */
#pragma once
#include "sensor/network/traffic/reporter.h"

struct kept_fact {
    nanos heard; /* first, for reporter_trim() */
    struct buffer bytes;
    uint64_t id;
    bool reported;
};

/* The fact's texts may point into the bytes that this replaces. */
void kept_store(struct table *table, struct kept_fact *kept, const struct fact *fact, nanos now);
/* False for NULL. The texts in `out` are valid until `kept` changes. */
bool kept_recall(const struct kept_fact *kept, struct fact *out);
/* As reporter_trim(). */
void kept_trim(struct reporter *reporter, struct table *table, nanos horizon);
void kept_forget(struct table *table, struct kept_fact *kept);
