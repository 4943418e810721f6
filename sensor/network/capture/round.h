/* One stretch of the merged packets on its way through a replay: read once, taken by each shard's
 * flow table, and then handed out as observations. Where a round ends depends only on the input. */
#pragma once
#include "sensor/network/capture/merge.h"
#include "sensor/network/flows/intake.h"

enum { ROUND_ARRIVALS = 1024 };

/* One shard's packets and observations. Aligned, so that two threads never write to one cache line.
 */
struct round_share {
    _Alignas(64) const struct arrival *arrivals[ROUND_ARRIVALS];
    size_t arrival_count;
    struct arena arena;
    struct round_note *notes;
    size_t note_count, note_capacity;
};

struct round {
    struct arrival arrivals[ROUND_ARRIVALS];
    struct read_buffer spare;
    struct arena copies; /* packets that did not stay where they were read */
    nanos clock;
    uint64_t position;
    bool last;
    size_t share_count;
    struct round_share shares[];
};

/* A round's observations in their one order. A zeroed struct is empty. */
struct round_output {
    struct round_note *notes;
    size_t count, capacity, next;
};

struct round *round_new(size_t share_count);
void round_free(struct round *round); /* accepts NULL */
void round_read(struct round *round, struct merge *merge, struct intake *intake);
void round_keep(struct round_share *share, const struct observation *observation);
void round_sort(const struct round *round, struct round_output *out);
const struct observation *round_output_next(struct round_output *output); /* NULL at its end */
void round_release(struct round *round); /* once its observations are used */
