/* What a live process says last: each session and inventory record, then its coverage. */
#include <inttypes.h>

#include "parsers/base/text.h"
#include "sensor/base/clock.h"
#include "sensor/cli/coverage/coverage.h"
#include "sensor/cli/live/parts.h"
#include "sensor/engine/alerts/prevalence.h"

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
    return sinks_send_summary(summary->live->sinks, record);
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

/* While the threads run, a client that several of them see counts several times. */
static struct flow_stats count_packets(const struct live *live) {
    if (live->capture && live->capture_finished)
        return capture_flow_stats(live->capture);
    struct flow_stats sum = {0};
    for (size_t i = 0; live->capture && i < capture_thread_count(live->capture); i++) {
        struct thread_stats thread = capture_thread_stats(live->capture, i);
        flow_stats_add(&sum, &thread.flows);
    }
    return sum;
}

json_t *live_coverage(const struct live *live) {
    struct coverage coverage = {.rules = live->setup.rules,
                                .packets = count_packets(live),
                                .engine = live->engine_stats,
                                .read = {live->started, clock_wall()},
                                .has_wire = live->capture || live->has_network_logs,
                                .shares_store = live->shared,
                                .packets_dropped = live_packets_dropped(live)};
    coverage.inputs = describe_inputs(live, &coverage.packets);
    return coverage_record(&coverage);
}

void live_send_summary(struct live *live) {
    struct store *store = live->store;
    if (live->wants_summary && !live->store_down) {
        struct summary summary = {.live = live};
        store->ops->documents(store, "session", "", send_document, &summary);
        store->ops->documents(store, "inventory", "", send_document, &summary);
        table_free(&summary.prevalence);
    }
    json_t *coverage = live_coverage(live);
    sinks_send(live->sinks, coverage);
    log_line("stopping; packets: %" PRId64 ", dropped: %" PRIu64 ", feed events: %" PRIu64
             ", alerts: %" PRIu64,
             record_number(json_object_get(coverage, "packets"), "packets"),
             live_packets_dropped(live), live->engine_stats.events, live->alerts);
    json_decref(coverage);
}
