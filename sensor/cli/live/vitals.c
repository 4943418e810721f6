/* Judges the figures of a live process: which health conditions hold now. */
#include <inttypes.h>

#include "parsers/base/text.h"
#include "sensor/base/clock.h"
#include "sensor/cli/live/parts.h"
#include "sensor/output/format/words.h"

enum { COUNTING_TIME_SHARE = 1000 };

/* How much a total has grown since the last call. */
static uint64_t growth(uint64_t *last, uint64_t total) {
    uint64_t more = total > *last ? total - *last : 0;
    *last = total;
    return more;
}

static void check_interface(struct live *live, size_t index, nanos now) {
    struct interface_stats stats = capture_interface_stats(live->capture, index);
    struct interface_vitals *last = &live->interfaces[index];
    if (growth(&last->packets, stats.packets))
        last->heard_at = now;
    uint64_t lost = growth(&last->drops, stats.kernel_drops + stats.interface_drops);
    if (lost) {
        engine_note_loss(live->engine, clock_wall());
        health_report(&live->health, CONDITION_PACKET_LOSS, stats.name,
                      "%" PRIu64 " packets on %s were dropped before they could be read. Add "
                      "threads, raise capture.buffer, or narrow the span.",
                      lost, stats.name);
    }
    char duration[WORDS_SIZE];
    nanos limit = live->setup.config->health.silent_after;
    enum link_state link = capture_link_state(live->capture, index);
    if (link != LINK_UP)
        health_report(&live->health, CONDITION_INTERFACE_SILENT, stats.name,
                      "The interface %s is down or gone.", stats.name);
    else if (limit && now - last->heard_at > limit)
        health_report(&live->health, CONDITION_INTERFACE_SILENT, stats.name,
                      "No packet has arrived on %s for %s. Check the span and the cable.",
                      stats.name, words_duration(limit, duration));
    if (link == LINK_REPLACED) /* opening it again takes the privileges that were dropped */
        error_set(&live->failure, "the interface %s was replaced; start again to capture on it",
                  stats.name);
}

static uint64_t thread_drops(const struct capture *capture) {
    uint64_t drops = 0;
    for (size_t i = 0; i < capture_thread_count(capture); i++) {
        struct thread_stats stats = capture_thread_stats(capture, i);
        drops += stats.handover_drops + stats.queue_drops;
    }
    return drops;
}

static void check_capture(struct live *live, nanos now) {
    for (size_t i = 0; i < capture_interface_count(live->capture); i++)
        check_interface(live, i, now);
    uint64_t lost = growth(&live->thread_drops, thread_drops(live->capture));
    if (!lost)
        return;
    engine_note_loss(live->engine, clock_wall());
    health_report(&live->health, CONDITION_PACKET_LOSS, NULL,
                  "%" PRIu64 " packets or observations did not fit in the queues between threads. "
                  "Raise limits.memory, or narrow the span.",
                  lost);
}

uint64_t live_packets_dropped(const struct live *live) {
    uint64_t drops = live->thread_drops;
    for (size_t i = 0; live->capture && i < capture_interface_count(live->capture); i++)
        drops += live->interfaces[i].drops;
    return drops;
}

static const char *without_path(const char *problem, const char *path) {
    bool named = text_starts(problem, path) && text_starts(problem + strlen(path), ": ");
    return named ? problem + strlen(path) + strlen(": ") : problem;
}

static void check_feed(struct live *live, struct feed_stats feed, nanos now) {
    char duration[WORDS_SIZE];
    nanos limit = live->setup.config->health.feed_dead_after;
    /* While the store is away, it is we who do not take the feed. */
    bool silent = limit && now - MAX(feed.heard_at, live->store_down_at) > limit;
    if (feed.problem)
        health_report(&live->health, CONDITION_FEED_DEAD, feed.source,
                      "The feed %s cannot be read: %s.", feed.source,
                      without_path(feed.problem, feed.source));
    else if (silent)
        health_report(&live->health, CONDITION_FEED_DEAD, feed.source,
                      "The feed %s has brought nothing for %s. Check the tool that writes it.",
                      feed.source, words_duration(limit, duration));
    if (feed.doubt && !feed.problem)
        health_report(&live->health, CONDITION_FEED_UNUSABLE, feed.source,
                      "The feed %s may be hiding agents: %s.", feed.source, feed.doubt);
}

static void check_sink(struct live *live, const struct sink_stats *sink) {
    uint64_t *losses =
        table_get(&live->sink_losses, sink->name, strlen(sink->name), sizeof *losses, NULL);
    if (sink->failing)
        health_report(&live->health, CONDITION_SINK_FAILING, sink->name,
                      "The sink %s takes no records, so they wait in its spool: %s.", sink->name,
                      sink->last_error.text);
    if (growth(losses, sink->dropped + sink->rejected))
        health_report(&live->health, CONDITION_SINK_LOSS, sink->name,
                      "The sink %s has lost records: %" PRIu64 " dropped from its spool, %" PRIu64
                      " rejected by the receiver.",
                      sink->name, sink->dropped, sink->rejected);
}

static void check_state(struct live *live) {
    struct health *health = &live->health;
    struct engine_stats engine = live->engine_stats;
    if (live->store_down && !live->shared)
        health_report(
            health, CONDITION_STORE_UNAVAILABLE, NULL,
            "The store cannot be written, so facts wait in memory and alerts are late: %s.",
            live->store->ops->last_error(live->store));
    else if (live->store_down)
        health_report(health, CONDITION_REDIS_UNAVAILABLE, NULL,
                      "Redis is unavailable, so facts wait in memory and alerts are late: %s.",
                      live->store->ops->last_error(live->store));
    if (growth(&live->state_losses, engine.evictions + engine.facts_dropped))
        health_report(health, CONDITION_STATE_LOSS, NULL,
                      "Memory is full: %" PRIu64 " entries were evicted and %" PRIu64
                      " facts dropped. Raise limits.memory.",
                      engine.evictions, engine.facts_dropped);
    if (*live->checkpoint_problem.text)
        health_report(health, CONDITION_CHECKPOINT_FAILED, NULL,
                      "Feed positions are not being saved: %s.", live->checkpoint_problem.text);
    if (*live->reload_problem.text)
        health_report(health, CONDITION_RELOAD_FAILED, NULL,
                      "The old config and rules are still in use: %s.", live->reload_problem.text);
}

static void publish(struct live *live) {
    struct buffer metrics = {0}, problems = {0};
    live_write_metrics(live, &metrics);
    TABLE_EACH(struct raised_condition, raised, &live->health.raised) {
        if (raised->record)
            words_line(&problems, "%s: %s", condition_name(raised->condition),
                       record_text(raised->record, "summary"));
    }
    status_server_publish(&live->status, metrics, problems);
}

void live_check_vitals(struct live *live) {
    nanos now = live->checked_at = clock_steady();
    if (live->store_down)
        live->store_down_at = now;
    if (live->capture)
        check_capture(live, now);
    for (size_t i = 0; i < follower_count(live->follower); i++)
        check_feed(live, follower_stats(live->follower, i), now);
    if (live->feed_server)
        check_feed(live, feed_server_stats(live->feed_server), now);
    for (size_t i = 0; i < sinks_count(live->sinks); i++) {
        struct sink_stats sink = sinks_stats(live->sinks, i);
        check_sink(live, &sink);
    }
    if (now >= live->count_again_at) {
        nanos start = clock_steady();
        engine_count_hosts(live->engine);
        live->count_again_at = start + MIN((clock_steady() - start) * COUNTING_TIME_SHARE, MINUTE);
    }
    live->engine_stats = engine_stats(live->engine);
    check_state(live);
    health_end_round(&live->health);
    live_send_health(live);
    if (live_status_is_due(live))
        live_save_status(live, false);
    if (live->status.listener.address)
        publish(live);
}
