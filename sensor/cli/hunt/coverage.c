/* Gathers the figures for a hunt's `coverage` record. */
#include "sensor/cli/coverage/coverage.h"

#include "sensor/cli/hunt/hunt.h"

json_t *hunt_coverage(const struct hunt *hunt) {
    const struct config *config = hunt->cli->config;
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
    nanos horizon = hunt->end - config->lookback_days * DAY;
    if (config->lookback_given && horizon > MAX(coverage.since, hunt->start)) {
        coverage.since = horizon;
        coverage.since_cause = "lookback_days";
    }
    coverage.has_wire = coverage.packets.first || hunt->has_network_logs;
    struct engine_stats *engine = &coverage.engine;
    engine->hosts_out_of_scope = results_hidden_hosts(hunt->results);
    engine->evictions += hunt->store->ops->stats(hunt->store).evicted;
    if (!hunt->has_feeds)
        engine->wire_addresses = engine->wire_addresses_without_feed = coverage.packets.clients;
    replay_describe_inputs(hunt->replay, coverage.inputs);
    sorted_feeds_describe_inputs(hunt->feeds, coverage.inputs);
    return coverage_record(&coverage);
}
