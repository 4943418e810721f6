#include "sensor/cli/coverage/coverage.h"

#include <inttypes.h>

#include "sensor/cli/coverage/times.h"

static void add_count(json_t *gaps, const char *what, uint64_t count) {
    if (count)
        json_array_append_new(gaps, json_sprintf("%s: %" PRIu64 ".", what, count));
}

static void add_sentence(json_t *gaps, const char *sentence) {
    json_array_append_new(gaps, json_string(sentence));
}

static void add_missing_sides(json_t *gaps, const struct coverage *coverage) {
    const struct engine_stats *engine = &coverage->engine;
    if (!coverage->has_wire)
        add_sentence(gaps, "No capture or network log: calls to providers show only where a feed "
                           "reports lookups, and agent loops not at all.");
    if (!engine->feed_hosts)
        add_sentence(gaps, "No endpoint feed: agents show only by their loops or a sandbox, and "
                           "nothing says who ran them or what they did.");
    if (!coverage->has_wire || !engine->feed_hosts)
        return;
    add_count(gaps, "Addresses on the wire with no endpoint feed",
              engine->wire_addresses_without_feed);
    add_count(gaps, "Hosts in feeds that were not seen on the wire",
              engine->feed_hosts - MIN(engine->feed_hosts_on_wire, engine->feed_hosts));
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
    add_count(gaps, "Addresses under several VXLAN or Geneve ids, each taken for one host",
              packets->overlapping_addresses);
    add_count(gaps, "Calls by declared resolvers and proxies, which are not blamed",
              engine->middleman_traffic);
    add_count(gaps, "Entries dropped to stay within limits.memory",
              packets->flows_evicted + packets->buffers_evicted + engine->evictions +
                  engine->facts_dropped);
    add_count(gaps, "Hosts with sessions that scope_hosts leaves out", engine->hosts_out_of_scope);
}

json_t *coverage_record(const struct coverage *coverage) {
    json_t *record = record_new("coverage"), *gaps = json_array();
    record_set(record, "version", json_string(AGENTTAP_VERSION));
    record_set(record, "rules_version", json_text(rules_version(coverage->rules)));
    if (!coverage->shares_store)
        add_missing_sides(gaps, coverage);
    coverage_add_times(record, gaps, coverage);
    add_count(gaps, "Configured feeds that are not on this machine", coverage->missing_feeds);
    add_input_faults(gaps, coverage->inputs);
    add_count(gaps, "Packets dropped", coverage->packets_dropped);
    add_losses(gaps, &coverage->packets, &coverage->engine);
    if (coverage->packets.overlapping_addresses)
        log_line("the same addresses appear under several VXLAN or Geneve ids, so hosts may be "
                 "confused; capture each virtual network apart, with a site of its own");
    record_set(record, "inputs", coverage->inputs);
    record_set(record, "packets", flow_stats_json(&coverage->packets));
    json_object_update_new(record, engine_stats_json(&coverage->engine));
    record_set(record, "gaps", gaps);
    return record;
}
