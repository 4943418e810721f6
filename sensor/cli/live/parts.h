/* The parts of a live process, for the files of this folder that put them to work. */
#pragma once
#include "sensor/cli/live/live.h"
#include "sensor/endpoint/follow/follower.h"
#include "sensor/endpoint/roster/roster.h"
#include "sensor/engine/engine.h"
#include "sensor/network/capture/live.h"
#include "sensor/output/sinks/sinks.h"
#include "sensor/service/health.h"
#include "sensor/service/http/feed_server.h"
#include "sensor/service/http/status_server.h"
#include "sensor/service/state_folder.h"

/* What the last check of one interface saw. */
struct interface_vitals {
    uint64_t packets, drops;
    nanos heard_at; /* by the steady clock */
};

struct live {
    struct live_setup setup;
    const char *sensor;
    nanos started;
    int signals; /* or -1 */
    struct arena arena;

    struct state_folder state; /* not open for a LIVE_ONCE that has nothing to keep */
    bool restored; /* until then, a checkpoint would overwrite the saved one with nothing */
    struct bearer_tokens tokens;
    struct status_server status;
    struct feed_server *feed_server; /* or NULL */
    struct capture *capture;         /* or NULL */
    bool capture_finished;
    struct follower *follower;
    struct store *store;
    bool shared; /* the store is Redis */
    struct engine *engine;
    struct sinks *sinks;
    bool wants_summary; /* some sink takes sessions or the inventory */
    bool only_prints;   /* stdout is the only sink */

    nanos now; /* the engine's time */
    bool store_down;
    uint64_t alerts, alerts_in_batch;
    nanos flushed_at, checkpointed_at, checked_at, store_down_at; /* by the steady clock */
    nanos checkpoint_cost;
    struct error failure; /* why it has to end */
    struct error checkpoint_problem, reload_problem;

    struct health health;
    struct engine_stats engine_stats; /* as last counted */
    nanos count_again_at;
    struct interface_vitals *interfaces;
    uint64_t thread_drops, state_losses;
    struct table sink_losses; /* a count by name */

    struct roster roster;
    json_t *without_feed; /* addresses on the wire, as last listed */
    bool has_network_logs;
    nanos status_at, status_cost; /* by the steady clock */
    uint64_t status_digest;
};

/* settings.c: what follows from the config, at the start and at each reload. */
MUST_USE bool live_apply_sinks(struct live *live, const struct config *config, struct error *error);
void live_apply_feeds(struct live *live);
struct interest live_interest(const struct live *live);

/* flush.c */
void live_observe(void *live, const struct observation *observation);
void live_event(void *context, const struct event *event);
/* Stores what has been read and hands the resulting alerts to the sinks. True when all of it is
 * safe. With `last`, the engine waits for nothing. */
bool live_flush(struct live *live, nanos now, bool last);
/* Saves the feeds' positions and answers HTTP senders. Call it right after a safe live_flush(). */
void live_checkpoint(struct live *live);
void live_send_health(struct live *live);

/* vitals.c: raises and clears health conditions, and publishes /metrics and /healthz. */
void live_check_vitals(struct live *live);
uint64_t live_packets_dropped(const struct live *live);

/* metrics.c */
void live_write_metrics(const struct live *live, struct buffer *out);

/* summary.c: the sessions, the inventory and the coverage record, for sinks that take them. */
void live_send_summary(struct live *live);
json_t *live_coverage(const struct live *live);

/* status.c */
bool live_status_is_due(const struct live *live);
void live_save_status(struct live *live, bool stopping);

/* open.c */
MUST_USE bool live_restore(struct live *live, struct error *error); /* from the checkpoint */
void live_free(struct live *live);
