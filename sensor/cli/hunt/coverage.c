/* A hunt's `coverage` record: what was read, and in plain words what could not be seen. */
#include <inttypes.h>

#include "parsers/base/text.h"
#include "parsers/base/timestamp.h"
#include "sensor/cli/hunt/hunt.h"
#include "sensor/store/memory.h"

struct span {
    nanos first, last;
};

static void add_count(json_t *gaps, const char *what, uint64_t count) {
    if (count)
        json_array_append_new(gaps, json_sprintf("%s: %" PRIu64 ".", what, count));
}

static void add_sentence(json_t *gaps, const char *sentence) {
    json_array_append_new(gaps, json_string(sentence));
}

static struct span span_of(const json_t *inputs, const char *kind) {
    struct span span = {0};
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        const json_t *input = json_array_get(inputs, i);
        nanos first = record_time(input, "first");
        if (first && text_equal(record_text(input, "kind"), kind))
            span = (struct span){MIN(span.first ?: first, first),
                                 MAX(span.last, record_time(input, "last"))};
    }
    return span;
}

static void add_uncovered(json_t *gaps, const char *lacking, struct span has, struct span lacks) {
    const struct span ends[] = {{has.first, MIN(lacks.first, has.last)},
                                {MAX(lacks.last, has.first), has.last}};
    char from[TIME_TEXT_SIZE], to[TIME_TEXT_SIZE];
    bool apart = has.first > lacks.last + HOUR || has.last < lacks.first - HOUR;
    for (size_t i = 0; i < COUNT(ends); i++)
        if (ends[i].last - ends[i].first > HOUR || (apart && ends[i].last >= ends[i].first))
            json_array_append_new(gaps, json_sprintf("No %s covers %.19sZ to %.19sZ.", lacking,
                                                     time_format(ends[i].first, from),
                                                     time_format(ends[i].last, to)));
}

static void add_missing_sides(json_t *gaps, const struct hunt *hunt, const json_t *inputs,
                              const struct engine_stats *engine) {
    struct span wire = span_of(inputs, "capture"), feeds = span_of(inputs, "feed");
    bool has_wire = wire.first || hunt->has_network_logs;
    if (hunt->cli->redis_given)
        return;
    if (!has_wire)
        add_sentence(gaps, "No capture or network log: calls to providers show only where a feed "
                           "reports lookups, and agent loops not at all.");
    if (!engine->feed_hosts)
        add_sentence(gaps, "No endpoint feed: agents show only by their loops or a sandbox, and "
                           "nothing says who ran them or what they did.");
    if (!has_wire || !engine->feed_hosts)
        return;
    add_count(gaps, "Addresses on the wire with no endpoint feed",
              engine->wire_addresses_without_feed);
    add_count(gaps, "Hosts in feeds that were not seen on the wire",
              engine->feed_hosts - MIN(engine->feed_hosts_on_wire, engine->feed_hosts));
    if (wire.first && feeds.first) {
        add_uncovered(gaps, "feed", wire, feeds);
        add_uncovered(gaps, "capture", feeds, wire);
    }
}

static void add_input_faults(json_t *gaps, const json_t *inputs) {
    uint64_t faulty = 0, unreadable = 0;
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        const json_t *input = json_array_get(inputs, i);
        faulty += record_text(input, "error") && !json_is_true(json_object_get(input, "skipped"));
        unreadable += (uint64_t)record_number(input, "unreadable");
    }
    add_count(gaps, "Files that could not be read whole", faulty);
    add_count(gaps, "Feed records that could not be read", unreadable);
}

static void add_losses(json_t *gaps, const struct flow_stats *packets,
                       const struct engine_stats *engine) {
    add_count(gaps, "Packets of an unknown link type", packets->unknown_link);
    add_count(gaps, "Packets cut short by the snap length", packets->truncated);
    add_count(gaps, "Connections seen in one direction only", packets->one_way_flows);
    add_count(gaps, "Connections with packets missing", packets->gaps);
    add_count(gaps, "Connections whose name was lost", packets->names_lost);
    add_count(gaps, "Connections whose name was hidden", packets->names_hidden);
    add_count(gaps, "Calls by declared resolvers and proxies, which are not blamed",
              engine->middleman_traffic);
    add_count(gaps, "Entries dropped to stay within limits.memory",
              packets->flows_evicted + packets->buffers_evicted + engine->evictions +
                  engine->facts_dropped);
    add_count(gaps, "Hosts with sessions that scope_hosts leaves out", engine->hosts_out_of_scope);
}

json_t *hunt_coverage(const struct hunt *hunt) {
    struct flow_stats packets = replay_stats(hunt->replay);
    struct engine_stats engine = engine_stats(hunt->engine);
    engine.hosts_out_of_scope = results_hidden_hosts(hunt->results);
    engine.evictions += memory_store_evicted(hunt->store);
    if (!hunt->has_feeds)
        engine.wire_addresses = engine.wire_addresses_without_feed = packets.clients;
    json_t *coverage = record_new("coverage"), *inputs = json_array(), *gaps = json_array();
    replay_describe_inputs(hunt->replay, inputs);
    sorted_feeds_describe_inputs(hunt->feeds, inputs);
    add_missing_sides(gaps, hunt, inputs, &engine);
    add_count(gaps, "Configured feeds that are not on this machine", hunt->missing_feeds);
    add_input_faults(gaps, inputs);
    add_losses(gaps, &packets, &engine);

    nanos until = hunt->options.until;
    record_set(coverage, "version", json_string(AGENTTAP_VERSION));
    record_set(coverage, "rules_version", json_text(rules_version(hunt->cli->rules)));
    record_set(coverage, "start", json_time(hunt->start));
    record_set(coverage, "end", json_time(hunt->end));
    record_set(coverage, "since", json_time(hunt->options.since));
    record_set(coverage, "until", json_time(until == TIME_NEVER ? 0 : until));
    record_set(coverage, "inputs", inputs);
    record_set(coverage, "packets", flow_stats_json(&packets));
    json_object_update_new(coverage, engine_stats_json(&engine));
    record_set(coverage, "gaps", gaps);
    return coverage;
}
