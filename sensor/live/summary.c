/* What a live process says last: each session and inventory record, then its coverage. */
#include <inttypes.h>

#include "parsers/base/text.h"
#include "sensor/alerts/prevalence.h"
#include "sensor/base/clock.h"
#include "sensor/live/parts.h"

struct summary {
    const struct live *live;
    struct table prevalence; /* by agent */
};

/* A stored session has the prevalence of its last change. */
static void refresh_prevalence(struct summary *summary, json_t *record) {
    struct store *store = summary->live->store;
    const char *agent = record_text(record, "agent"), *host = record_text(record, "host_id");
    if (!agent || !host || text_equal(record_text(record, "state"), "superseded"))
        return;
    struct prevalence *now =
        table_get(&summary->prevalence, agent, strlen(agent), sizeof *now, NULL);
    if (now->hosts || store->ops->prevalence(store, agent, host, TIME_MAX, now) == STORE_OK)
        record_set(record, "prevalence", prevalence_json(now->hosts, now->first_seen));
}

static bool send_document(void *context, json_t *record) {
    struct summary *summary = context;
    refresh_prevalence(summary, record);
    return sinks_send(summary->live->sinks, record);
}

static json_t *describe_inputs(const struct live *live, const struct flow_stats *flows) {
    json_t *inputs = json_array();
    for (size_t i = 0; live->capture && i < capture_interface_count(live->capture); i++) {
        struct interface_stats stats = capture_interface_stats(live->capture, i);
        json_t *input = json_pack("{s:o, s:s, s:s, s:n}", "source", json_text(stats.name), "kind",
                                  "capture", "format", "interface", "error");
        record_set_count(input, "records", stats.packets);
        record_set_count(input, "dropped", stats.kernel_drops + stats.interface_drops);
        record_set(input, "first", json_time(stats.packets ? flows->first : 0));
        record_set(input, "last", json_time(stats.packets ? flows->last : 0));
        json_array_append_new(inputs, input);
    }
    follower_describe(live->follower, inputs);
    if (live->feed_server)
        json_array_append_new(inputs, feed_server_describe(live->feed_server));
    return inputs;
}

static json_t *describe_gaps(const struct live *live, const struct engine_stats *engine) {
    json_t *gaps = json_array();
    uint64_t dropped = live_packets_dropped(live);
    if (!live->capture && !live->shared)
        json_array_append_new(gaps, json_string("No interface was watched."));
    if (!engine->events && !live->shared)
        json_array_append_new(gaps, json_string("No endpoint feed brought an event."));
    if (dropped)
        json_array_append_new(gaps, json_sprintf("Packets dropped: %" PRIu64 ".", dropped));
    if (live->state_losses)
        json_array_append_new(gaps, json_sprintf("Entries lost for lack of memory: %" PRIu64 ".",
                                                 live->state_losses));
    return gaps;
}

static json_t *describe_coverage(const struct live *live, const struct flow_stats *flows,
                                 const struct engine_stats *engine) {
    json_t *coverage = record_new("coverage");
    record_set(coverage, "version", json_string(AGENTTAP_VERSION));
    record_set(coverage, "rules_version", json_text(rules_version(live->setup.rules)));
    record_set(coverage, "start", json_time(live->started));
    record_set(coverage, "end", json_time(clock_wall()));
    record_set(coverage, "since", json_null());
    record_set(coverage, "until", json_null());
    record_set(coverage, "inputs", describe_inputs(live, flows));
    record_set(coverage, "packets", flow_stats_json(flows));
    json_object_update_new(coverage, engine_stats_json(engine));
    record_set(coverage, "gaps", describe_gaps(live, engine));
    return coverage;
}

void live_send_summary(struct live *live) {
    struct store *store = live->store;
    if (live->wants_summary && !live->store_down) {
        struct summary summary = {.live = live};
        store->ops->documents(store, "session", send_document, &summary);
        store->ops->documents(store, "inventory", send_document, &summary);
        table_free(&summary.prevalence);
    }
    struct flow_stats flows =
        live->capture ? capture_flow_stats(live->capture) : (struct flow_stats){0};
    struct engine_stats engine = engine_stats(live->engine);
    json_t *coverage = describe_coverage(live, &flows, &engine);
    sinks_send(live->sinks, coverage);
    json_decref(coverage);
    log_line("stopping; packets: %" PRIu64 ", dropped: %" PRIu64 ", feed events: %" PRIu64
             ", alerts: %" PRIu64,
             flows.packets, live_packets_dropped(live), engine.events, live->alerts);
}
