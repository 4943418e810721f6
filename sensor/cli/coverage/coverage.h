/* The `coverage` record of a hunt or a live process: what was read, and in plain words what could
 * not be seen. */
#pragma once
#include "sensor/cli/coverage/stretches.h"
#include "sensor/engine/engine.h"

struct coverage {
    const struct rules *rules;
    json_t *inputs; /* the record takes it over */
    struct flow_stats packets;
    struct engine_stats engine;

    struct span read;        /* a hunt's input, or the time that a live process has run */
    nanos since, until;      /* nothing outside is reported; 0 for no bound */
    const char *since_cause; /* the option or key that set `since` */
    /* NULL for a live process, whose silent inputs are health conditions. */
    const struct stretches *feed_times;

    bool has_wire;     /* a capture, an interface or a network log */
    bool shares_store; /* so other processes may supply the side that it lacks */
    uint64_t packets_dropped, missing_feeds;
};

json_t *coverage_record(const struct coverage *coverage);
