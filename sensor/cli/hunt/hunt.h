/* The parts of `agenttap hunt`. */
#pragma once
#include "sensor/cli/cli.h"
#include "sensor/cli/coverage/stretches.h"
#include "sensor/endpoint/feeds/sorted.h"
#include "sensor/engine/engine.h"
#include "sensor/network/capture/replay.h"
#include "sensor/output/report/results.h"
#include "sensor/service/doctor/clocks.h"

struct hunt_options {
    const char *temp_dir, *report, *evidence;
    nanos since, until; /* 0 and TIME_NEVER where not given */
    bool send;
    bool fails; /* --fail-on was given */
    enum severity fail_on;
};

/* A bar on stderr, where that is a terminal and the run is long. */
struct progress {
    uint64_t total, feed_bytes, capture_bytes;
    nanos next_draw;
    bool enabled, drawn;
};

struct hunt {
    struct cli *cli;
    struct hunt_options options;
    struct input_files files;
    struct progress progress;
    struct sorted_feeds *feeds;
    struct replay *replay;
    struct store *store;
    struct engine *engine;
    struct results *results;
    nanos start, end; /* of the input, without absurd times */
    nanos horizon;    /* what is older lies outside a given lookback_days; 0 where none is given */
    struct stretches feed_times;
    struct clocks clocks;
    size_t missing_feeds; /* of those in the configuration */
    bool spilled;         /* `store` is a temporary file */
    bool has_feeds, has_network_logs, failed;
    struct error error; /* once `failed` */
};

/* Runs all input through the engine into `results`. False, with `error` set, if that failed. */
MUST_USE bool hunt_run(struct hunt *hunt);
void hunt_release(struct hunt *hunt);
json_t *hunt_coverage(const struct hunt *hunt);
/* Prints, writes and sends the results. Returns the exit status. */
int hunt_deliver(struct hunt *hunt, const json_t *coverage);

void progress_start(struct progress *progress, const struct input_files *files);
void progress_of_feeds(void *progress, uint64_t bytes);
void progress_of_captures(void *progress, uint64_t bytes);
void progress_end(struct progress *progress);
