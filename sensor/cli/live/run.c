/* The main thread of a live process, from its first turn to its last. */
#include <inttypes.h>
#include <unistd.h>

#include "sensor/base/clock.h"
#include "sensor/cli/live/parts.h"
#include "sensor/service/supervisor.h"

enum { IDLE_WAIT_MS = 50, MAX_WAITED_FILES = 64, EVENT_BATCH = 1024 };
/* Checkpoints take one part of the time in this many. */
enum { SENDERS_TIME_SHARE = 10, FILES_TIME_SHARE = 500 };

#define READ_BUDGET (50 * MILLISECOND)
#define FLUSH_EVERY (200 * MILLISECOND)
#define FLUSH_FOR_SENDERS_EVERY (20 * MILLISECOND)
#define CHECKPOINT_EVERY SECOND
#define CHECK_EVERY (250 * MILLISECOND)
#define LAST_READ_BUDGET (2 * SECOND)
#define LAST_STORE_PATIENCE (5 * SECOND)
#define LAST_SINK_PATIENCE (5 * SECOND)
#define ONCE_STORE_PATIENCE MINUTE

static bool senders_wait(const struct live *live) {
    return live->feed_server && feed_server_awaits_acknowledgement(live->feed_server);
}

static bool is_backlogged(const void *engine) {
    return engine_backlogged(engine);
}

/* Files and senders each get `budget`. True when there is more to read at once. */
static bool read_feeds(struct live *live, nanos budget) {
    struct read_limit limit = {clock_steady() + budget, is_backlogged, live->engine};
    bool more = follower_read(live->follower, &limit);
    limit.deadline = clock_steady() + budget;
    more |= live->feed_server && feed_server_read(live->feed_server, live->setup.config, &limit);
    return more && !engine_backlogged(live->engine);
}

static nanos time_to_flush(const struct live *live) {
    bool hurry = senders_wait(live) || (engine_backlogged(live->engine) && !live->store_down);
    return live->flushed_at + (hurry ? FLUSH_FOR_SENDERS_EVERY : FLUSH_EVERY) - clock_steady();
}

static void flush(struct live *live) {
    bool safe = live_flush(live, clock_wall(), false);
    /* A sender waits for the checkpoint. For files, a rare one only means more to read again. */
    nanos gap = senders_wait(live)
                    ? live->checkpoint_cost * SENDERS_TIME_SHARE
                    : MAX(CHECKPOINT_EVERY, MIN(live->checkpoint_cost * FILES_TIME_SHARE, MINUTE));
    if (safe && clock_steady() - live->checkpointed_at >= gap)
        live_checkpoint(live);
    if (live->feed_server)
        feed_server_pause(live->feed_server,
                          live->store_down ? (live->shared ? "Redis is unavailable; try again"
                                                           : "the store is unavailable; try again")
                                           : NULL);
}

static bool reader_has_left(const struct live *live) {
    return live->only_prints && poll(&(struct pollfd){.fd = STDOUT_FILENO}, 1, 0) > 0;
}

static bool must_end(const struct live *live) {
    return *live->failure.text || reader_has_left(live) ||
           (!live->capture && !live->feed_server && follower_ended(live->follower));
}

static void wait_for_work(const struct live *live) {
    struct pollfd files[MAX_WAITED_FILES] = {{.fd = live->signals, .events = POLLIN}};
    size_t count = 1;
    if (!engine_backlogged(live->engine)) {
        if (live->feed_server)
            files[count++] =
                (struct pollfd){.fd = feed_server_bell(live->feed_server), .events = POLLIN};
        count += follower_streams(live->follower, files + count, COUNT(files) - count);
    }
    poll(files, count, (int)MIN(MAX(time_to_flush(live) / MILLISECOND + 1, 0), IDLE_WAIT_MS));
}

const char *live_state_folder(const struct live *live) {
    return live->state.folder;
}

enum live_request live_run(struct live *live) {
    for (;;) {
        struct requests requests = supervisor_requests(live->signals);
        if (requests.stop)
            return LIVE_STOP;
        if (requests.reload)
            return LIVE_RELOAD;
        bool more = live->capture && capture_collect(live->capture, live_observe, live);
        more |= read_feeds(live, READ_BUDGET);
        if (must_end(live))
            return LIVE_STOP;
        if (time_to_flush(live) <= 0)
            flush(live);
        if (clock_steady() - live->checked_at >= CHECK_EVERY) {
            live_check_vitals(live);
            supervisor_notify("WATCHDOG=1");
        }
        if (!more)
            wait_for_work(live);
    }
}

/* Keeps trying while the store is away or busy, until `patience` has passed. */
static bool flush_patiently(struct live *live, nanos now, bool last, nanos patience) {
    for (nanos deadline = clock_steady() + patience; !live_flush(live, now, last);) {
        if (clock_steady() > deadline)
            return false;
        poll(NULL, 0, IDLE_WAIT_MS);
    }
    return true;
}

void live_take(struct live *live, struct sorted_feeds *feeds) {
    uint64_t count = 0, expired = 0;
    nanos horizon = live->started - live->setup.config->lookback_days * DAY;
    for (const struct event *event; (event = sorted_feeds_next(feeds)); count++) {
        nanos now = MAX(live->now, MIN(event->time, live->started));
        bool due = count % EVENT_BATCH == 0 && time_to_flush(live) <= 0;
        if ((!count || due || engine_backlogged(live->engine)) &&
            !flush_patiently(live, now, false, ONCE_STORE_PATIENCE)) {
            error_set(&live->failure, "%s; ingest the same feeds again, which repeats nothing",
                      live->store->ops->last_error(live->store));
            return;
        }
        /* Only now has the engine a time. Trees restored before that would expire at once. */
        if (!count && !live_restore(live, &live->failure))
            return;
        expired += event->time && event->time < horizon;
        live_event(live, event);
    }
    sorted_feeds_failed(feeds, &live->failure);
    if (expired)
        log_line("%" PRIu64 " events are older than lookback_days, so Redis will not keep them",
                 expired);
}

static void read_the_rest(struct live *live) {
    if (live->capture)
        capture_finish(live->capture, live_observe, live);
    live->capture_finished = true;
    follower_look_again(live->follower);
    read_feeds(live, LAST_READ_BUDGET);
    follower_finish(live->follower);
}

static void store_the_rest(struct live *live) {
    /* The next part of a feed goes on from the feed's time, by which its processes still run. */
    bool saved = live->setup.role == LIVE_ONCE &&
                 flush_patiently(live, live->now, false, LAST_STORE_PATIENCE);
    if (saved)
        live_checkpoint(live);
    bool safe = flush_patiently(live, clock_wall(), true, LAST_STORE_PATIENCE);
    if (safe && !saved)
        live_checkpoint(live);
    uint64_t waiting = engine_stats(live->engine).facts_waiting;
    if (!safe && waiting && !*live->failure.text)
        error_set(&live->failure,
                  "%" PRIu64 " facts could not be stored: %s. Those from files will be read again; "
                  "those from packets and streams are lost",
                  waiting, live->store->ops->last_error(live->store));
}

/* Records that stay in a spool for the next run are no failure. */
static void close_sinks(struct live *live) {
    struct error cause;
    bool kept = sinks_sync(live->sinks);
    bool sent = sinks_close(live->sinks, LAST_SINK_PATIENCE, &cause);
    live->sinks = NULL;
    if (!sent && !kept && !*live->failure.text)
        live->failure = cause;
    else if (!sent)
        log_line("%s", cause.text);
}

bool live_close(struct live *live, struct error *error) {
    supervisor_notify("STOPPING=1");
    read_the_rest(live);
    if (live->setup.role != LIVE_ONCE)
        live_check_vitals(live);
    store_the_rest(live);
    engine_count_hosts(live->engine);
    live->engine_stats = engine_stats(live->engine);
    live_save_status(live, true);
    if (live->setup.role != LIVE_ONCE)
        live_send_summary(live);
    close_sinks(live);
    *error = live->failure;
    live_free(live);
    return !*error->text;
}
