/* What followed feeds and the HTTP listener share: a tally of what one feed has yielded over all
 * the readers that it has had, its figures for health, and the limit on one turn of reading. */
#pragma once
#include "sensor/endpoint/feeds/reader.h"

struct feed_tally {
    struct feed_counts counts;
    json_t *description; /* of the last reader that had records */
};

/* How long feeds may be read. It is asked before each chunk. */
struct read_limit {
    nanos deadline; /* by the steady clock */
    bool (*is_full)(const void *context);
    const void *context;
};

static inline bool read_limit_reached(const struct read_limit *limit, nanos now) {
    return now > limit->deadline || limit->is_full(limit->context);
}

struct feed_stats {
    const char *source;
    struct feed_counts counts;
    nanos heard_at;      /* by the steady clock: the last bytes, else the start */
    uint64_t behind;     /* bytes that wait in its files */
    const char *problem; /* why it cannot be read, or NULL */
    /* Why what it has brought is of no use, or is largely unreadable; or NULL. */
    const char *doubt;
};

typedef void reader_fn(void *context, const struct feed_reader *reader);

void feed_counts_add(struct feed_counts *sum, struct feed_counts more);
void feed_tally_add(struct feed_tally *tally, const struct feed_reader *reader);
/* Adds the reader's figures and frees it. Accepts NULL. */
void feed_tally_retire(struct feed_tally *tally, struct feed_reader *reader);
/* An item of `inputs` in the coverage record. */
json_t *feed_tally_describe(const struct feed_tally *tally, const char *source,
                            const char *problem);
void feed_tally_free(struct feed_tally *tally);
