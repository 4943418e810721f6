/* The figures of a live process in Prometheus's text format, as docs/live.md lists them. */
#include <inttypes.h>

#include "parsers/base/text.h"
#include "sensor/base/clock.h"
#include "sensor/cli/live/parts.h"

enum { LISTED_BLIND_HOSTS = 100 }; /* each is a time series for Prometheus to keep */

struct family {
    const char *name, *help;
    struct buffer samples;
};

/* The format wants the samples of one name together, so they are gathered first. */
struct page {
    struct table families; /* by name */
    struct buffer labels;  /* of the samples that follow */
    struct arena arena;
};

static void add_label(struct page *page, const char *name, const char *value) {
    struct buffer shown = {0};
    buffer_add_printable(&shown, value);
    buffer_printf(&page->labels, "%s%s=\"", page->labels.size ? "," : "", name);
    for (const char *byte = shown.data; *byte; byte++) {
        if (*byte == '\\' || *byte == '"')
            buffer_add_char(&page->labels, '\\');
        buffer_add_char(&page->labels, *byte);
    }
    buffer_add_char(&page->labels, '"');
    buffer_free(&shown);
}

/* `name` is NULL for none. */
static void set_label(struct page *page, const char *name, const char *value) {
    buffer_truncate(&page->labels, 0);
    if (name)
        add_label(page, name, value);
}

static struct buffer *start_sample(struct page *page, const char *name, const char *help) {
    struct family *family = table_get(&page->families, name, strlen(name), sizeof *family, NULL);
    family->name = name;
    family->help = help;
    struct buffer *samples = &family->samples;
    buffer_printf(samples, "agenttap_%s", name);
    if (page->labels.size)
        buffer_printf(samples, "{%s}", page->labels.data);
    return samples;
}

static void count(struct page *page, const char *name, uint64_t value, const char *help) {
    buffer_printf(start_sample(page, name, help), " %" PRIu64 "\n", value);
}

static void seconds(struct page *page, const char *name, nanos value, const char *help) {
    buffer_printf(start_sample(page, name, help), " %.3f\n", (double)value / SECOND);
}

static void add_interface(struct page *page, const struct live *live, size_t index) {
    struct interface_stats stats = capture_interface_stats(live->capture, index);
    set_label(page, "interface", stats.name);
    count(page, "packets_total", stats.packets, "Packets seen, whether read or skipped.");
    count(page, "skipped_packets_total", stats.skipped_packets,
          "Packets of dismissed connections that stayed in the kernel.");
    count(page, "skipped_bytes_total", stats.skipped_bytes, "Bytes of those packets.");
    count(page, "kernel_drops_total", stats.kernel_drops, "Packets dropped from a full ring.");
    count(page, "interface_drops_total", stats.interface_drops, "Packets that the card missed.");
    seconds(page, "interface_silence_seconds", clock_steady() - live->interfaces[index].heard_at,
            "Time since the last packet.");
}

static void add_thread(struct page *page, const struct capture *capture, size_t index) {
    struct thread_stats stats = capture_thread_stats(capture, index);
    const struct flow_stats *flows = &stats.flows;
    set_label(page, "thread", arena_printf(&page->arena, "%zu", index));
    count(page, "thread_packets_total", flows->packets, "Packets that a thread decoded.");
    count(page, "thread_bytes_total", flows->bytes, "Bytes of those packets.");
    count(page, "flows_total", flows->flows, "Flows seen.");
    count(page, "names_total", flows->names, "Names read.");
    count(page, "names_lost_total", flows->names_lost, "Names whose bytes were not captured.");
    count(page, "flow_evictions_total", flows->flows_evicted + flows->buffers_evicted,
          "Flows and reassembly buffers evicted.");
    count(page, "handovers_total", stats.handed_over, "Packets passed to another thread.");
    count(page, "queue_depth", stats.queued, "Observations that wait for the engine.");
    count(page, "queue_drops_total", stats.queue_drops + stats.handover_drops,
          "Packets and observations dropped between threads.");
}

static void add_feed(struct page *page, struct feed_stats stats) {
    set_label(page, "feed", stats.source);
    count(page, "feed_records_total", stats.counts.records, "Records read.");
    count(page, "feed_unreadable_total", stats.counts.unreadable,
          "Records that were not readable.");
    count(page, "feed_used_total", stats.counts.used, "Records that gave an event.");
    count(page, "feed_unusable", stats.doubt != NULL,
          "1 while it is of no use, or largely unreadable.");
    count(page, "feed_behind_bytes", stats.behind, "Bytes that wait to be read.");
    seconds(page, "feed_age_seconds", clock_steady() - stats.heard_at,
            "Time since the feed last brought anything.");
}

static void add_sink(struct page *page, const struct sink_stats *stats) {
    set_label(page, "sink", stats->name);
    count(page, "sink_sent_total", stats->sent, "Records delivered.");
    count(page, "sink_queue_depth", stats->waiting, "Records that wait in the spool.");
    count(page, "sink_held_back_total", stats->held_back, "Alerts held back by repeat_after.");
    count(page, "sink_dropped_total", stats->dropped, "Records dropped from a full spool.");
    count(page, "sink_rejected_total", stats->rejected, "Records that the receiver rejected.");
    count(page, "sink_up", !stats->failing, "0 while delivery fails.");
    seconds(page, "sink_lag_seconds", stats->lag, "Age of the oldest waiting record.");
}

static void add_engine(struct page *page, const struct live *live) {
    struct engine_stats stats = live->engine_stats;
    set_label(page, NULL, NULL);
    count(page, "observations_total", stats.observations, "Observations from packet threads.");
    count(page, "events_total", stats.events, "Events from feeds.");
    count(page, "late_events_total", stats.late_events, "Events older than max_lateness.");
    count(page, "future_events_total", stats.future_events, "Events ahead by over max_skew.");
    count(page, "facts_total", stats.facts, "Facts worth storing.");
    count(page, "facts_waiting", stats.facts_waiting, "Facts that wait for the store.");
    count(page, "facts_dropped_total", stats.facts_dropped, "Facts dropped from a full buffer.");
    count(page, "evictions_total", stats.evictions, "Entries evicted from the engine.");
    count(page, "alerts_total", live->alerts, "Alerts handed to this process's sinks.");
    count(page, "store_up", !live->store_down, "0 while the store is unavailable.");
    if (live->shared) {
        count(page, "redis_up", !live->store_down, "0 while Redis is unavailable.");
        struct store_stats redis = live->store->ops->stats(live->store);
        count(page, "redis_commands_total", redis.commands, "Commands sent.");
        count(page, "redis_commits_total", redis.commits, "Hosts and addresses judged here.");
        count(page, "redis_conflicts_total", redis.conflicts,
              "Judgements that another write overtook.");
    }
    if (live->feed_server) {
        count(page, "feed_refusals_total", feed_server_refusals(live->feed_server),
              "Feed requests not answered with 200.");
        count(page, "feed_addresses_ignored_total",
              feed_server_addresses_ignored(live->feed_server),
              "Addresses that a limited token was not allowed to claim.");
    }
}

static void add_quiet_hosts(struct page *page, const struct live *live) {
    nanos now = clock_wall();
    uint64_t reporting = 0, quiet = 0, listed = 0;
    TABLE_EACH(struct roster_entry, reporter, &live->roster.reporters)
        if (reporter->ours)
            *(is_quiet(live->setup.config, reporter->last, now) ? &quiet : &reporting) += 1;
    set_label(page, NULL, NULL);
    count(page, "hosts_reporting", reporting, "Hosts with recent records, once for each tool.");
    count(page, "hosts_quiet", quiet, "Hosts with none for host_quiet_after, once for each tool.");
    TABLE_EACH(struct roster_entry, reporter, &live->roster.reporters) {
        if (!reporter->ours || !is_quiet(live->setup.config, reporter->last, now) ||
            quiet - listed++ > LISTED_BLIND_HOSTS)
            continue;
        set_label(page, "host", reporter_name(reporter));
        add_label(page, "host_id", reporter->id ?: "");
        add_label(page, "tool", reporter->tool ?: "");
        seconds(page, "host_quiet_seconds", now - reporter->last,
                "Age of a quiet host's last record.");
    }
}

static void add_addresses_without_feed(struct page *page, const struct live *live) {
    set_label(page, NULL, NULL);
    count(page, "addresses_without_feed", live->engine_stats.wire_addresses_without_feed,
          "Addresses on the wire that no feed accounts for.");
    size_t total = json_array_size(live->without_feed);
    for (size_t i = total - MIN(total, LISTED_BLIND_HOSTS); i < total; i++) {
        const json_t *address = json_array_get(live->without_feed, i);
        set_label(page, "address", record_text(address, "address"));
        add_label(page, "site", record_text(address, "site"));
        seconds(page, "address_without_feed_seen_seconds", record_time(address, "last_seen"),
                "When such an address was last on the wire.");
    }
}

static void add_process(struct page *page, const struct live *live) {
    set_label(page, NULL, NULL);
    seconds(page, "start_time_seconds", live->started, "When the process started.");
    add_label(page, "version", AGENTTAP_VERSION);
    add_label(page, "rules_version", rules_version(live->setup.rules));
    count(page, "build_info", 1, "The versions in use.");
    uint64_t raised[CONDITION_COUNT] = {0};
    TABLE_EACH(struct raised_condition, each, &live->health.raised) {
        raised[each->condition] += each->record != NULL;
    }
    for (unsigned condition = 0; condition < CONDITION_COUNT; condition++) {
        set_label(page, "condition", condition_name(condition));
        count(page, "health_conditions", raised[condition], "Health alerts that are raised now.");
    }
}

void live_write_metrics(const struct live *live, struct buffer *out) {
    struct page page = {.families.arena = &page.arena};
    add_process(&page, live);
    for (size_t i = 0; live->capture && i < capture_interface_count(live->capture); i++)
        add_interface(&page, live, i);
    for (size_t i = 0; live->capture && i < capture_thread_count(live->capture); i++)
        add_thread(&page, live->capture, i);
    for (size_t i = 0; i < follower_count(live->follower); i++)
        add_feed(&page, follower_stats(live->follower, i));
    if (live->feed_server)
        add_feed(&page, feed_server_stats(live->feed_server));
    add_engine(&page, live);
    add_quiet_hosts(&page, live);
    add_addresses_without_feed(&page, live);
    for (size_t i = 0; i < sinks_count(live->sinks); i++) {
        struct sink_stats stats = sinks_stats(live->sinks, i);
        add_sink(&page, &stats);
    }
    TABLE_EACH(struct family, family, &page.families) {
        buffer_printf(out, "# HELP agenttap_%s %s\n# TYPE agenttap_%s %s\n%s", family->name,
                      family->help, family->name,
                      text_ends(family->name, "_total") ? "counter" : "gauge",
                      family->samples.data);
        buffer_free(&family->samples);
    }
    buffer_free(&page.labels);
    arena_free(&page.arena);
}
