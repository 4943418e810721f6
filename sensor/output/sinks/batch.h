/* The records that a sink's thread has taken from its spool and is sending. */
#pragma once
#include "sensor/output/sinks/spool.h"
#include "sensor/output/sinks/transport.h"

enum { BATCH_MAX = 500 };

/* A zeroed struct is empty. */
struct batch {
    struct buffer bytes;
    struct spool_entry entries[BATCH_MAX];
    struct delivery deliveries[BATCH_MAX];
    size_t count;
    size_t retired; /* those before this one have left the spool */
    size_t most;    /* in one attempt, once the receiver has refused more; else 0 */
};

void batch_fill(struct batch *batch, const struct spool *spool);
void batch_clear(struct batch *batch);
/* Makes one attempt, so it may block. It deals with OUTCOME_SPLIT itself. */
enum send_outcome batch_send(struct batch *batch, const struct transport *transport,
                             struct attempt *attempt);
