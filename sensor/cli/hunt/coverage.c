/* Gathers the figures and the warnings for a hunt's `coverage` record. */
#include "sensor/cli/coverage/coverage.h"

#include <stdlib.h>

#include "sensor/cli/hunt/hunt.h"
#include "sensor/service/doctor/diagnosis.h"

enum { CLOCKS_NAMED = 5 };

static void warn(json_t *gaps, const char *sentence) {
    log_line("%s", sentence);
    json_array_append_new(gaps, json_text(sentence));
}

static bool warn_of_hosts_clocks(const struct hunt *hunt, json_t *gaps, struct arena *arena) {
    struct host_clocks clocks = clocks_compare(&hunt->clocks, arena);
    size_t wrong = 0;
    for (size_t i = 0; i < clocks.count; i++) {
        const struct host_clock *clock = &clocks.items[i];
        if (clock->sure && llabs(clock->ahead) > hunt->cli->config->limits.max_skew &&
            ++wrong <= CLOCKS_NAMED)
            warn(gaps, clock_sentence(clock, arena));
    }
    if (wrong > CLOCKS_NAMED)
        warn(gaps,
             arena_printf(arena, "Further hosts whose clocks are off: %zu.", wrong - CLOCKS_NAMED));
    return wrong;
}

/* Where no connection is on both sides, a wrong clock shows only as another period. */
static bool warn_of_periods(const struct hunt *hunt, const struct flow_stats *packets, json_t *gaps,
                            struct arena *arena) {
    const struct stretches *feeds = &hunt->feed_times;
    if (!feeds->count || !packets->first)
        return false;
    nanos ahead = period_ahead(feeds->items[0].first, feeds->items[feeds->count - 1].last, packets);
    if (llabs(ahead) <= hunt->cli->config->limits.max_skew)
        return false;
    warn(gaps, arena_printf(
                   arena, "The feeds %s %s %s, so they are of another period or a clock is wrong.",
                   ahead > 0 ? "start" : "end", duration_words(ahead, arena),
                   ahead > 0 ? "after the captures end" : "before the captures start"));
    return true;
}

static void warn_of_clocks(const struct hunt *hunt, const struct flow_stats *packets,
                           json_t *gaps) {
    struct arena arena = {0};
    if (warn_of_hosts_clocks(hunt, gaps, &arena) || warn_of_periods(hunt, packets, gaps, &arena))
        log_line("Records further apart than limits.max_skew are not joined. " CLOCK_FIX);
    arena_free(&arena);
}

json_t *hunt_coverage(const struct hunt *hunt) {
    nanos until = hunt->options.until;
    engine_count_hosts(hunt->engine);
    struct coverage coverage = {.rules = hunt->cli->rules,
                                .inputs = json_array(),
                                .packets = replay_stats(hunt->replay),
                                .engine = engine_stats(hunt->engine),
                                .read = {hunt->start, hunt->end},
                                .since = hunt->options.since,
                                .until = until == TIME_NEVER ? 0 : until,
                                .since_cause = "--since",
                                .feed_times = &hunt->feed_times,
                                .shares_store = hunt->cli->redis_given,
                                .missing_feeds = hunt->missing_feeds};
    if (hunt->horizon > MAX(coverage.since, hunt->start)) {
        coverage.since = hunt->horizon;
        coverage.since_cause = "lookback_days";
    }
    coverage.has_wire = coverage.packets.first || hunt->has_network_logs;
    struct engine_stats *engine = &coverage.engine;
    engine->hosts_out_of_scope = results_hidden_hosts(hunt->results);
    if (!hunt->has_feeds)
        engine->wire_addresses = engine->wire_addresses_without_feed = coverage.packets.clients;
    replay_describe_inputs(hunt->replay, coverage.inputs);
    sorted_feeds_describe_inputs(hunt->feeds, coverage.inputs);
    json_t *record = coverage_record(&coverage);
    warn_of_clocks(hunt, &coverage.packets, json_object_get(record, "gaps"));
    return record;
}
