#include "sensor/engine/engine.h"

#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/alerts/publish.h"
#include "sensor/correlate/router.h"
#include "sensor/processes/tracker.h"
#include "sensor/traffic/traffic.h"

/* Each stage's share of `limits.memory` is one part in this many. */
enum { TRACKER_SHARE = 10, TRAFFIC_SHARE = 8, QUEUE_SHARE = 32 };
/* A live advance does this much and returns, so that a backlog cannot starve the packet queues. */
enum { PARTITIONS_PER_BATCH = 256, LIVE_BATCHES = 4, MAX_ROUNDS = 4, MAX_CONFLICTS = 1000 };

struct engine {
    struct engine_setup setup;
    struct policy policy;
    struct fact_queue queue;
    struct traffic *traffic;
    struct tracker *tracker;
    struct engine_stats stats;
    json_t *stored_approvals;
    struct approval *approvals;
    size_t approval_count;
    struct table out_of_scope;
    struct arena approval_arena, batch_arena, partition_arena;
    struct buffer scratch;
};

static void gather_approvals(struct engine *engine) {
    const struct config *config = engine->policy.config;
    struct arena *arena = &engine->approval_arena;
    arena_reset(arena);
    engine->approvals = NULL;
    engine->approval_count = 0;
    for (size_t i = 0; i < config->approval_count; i++)
        ARENA_PUSH(arena, engine->approvals, engine->approval_count, config->approvals[i]);
    for (size_t i = 0; i < json_array_size(engine->stored_approvals); i++) {
        struct approval approval;
        struct error error;
        if (approval_from_json(json_array_get(engine->stored_approvals, i), arena, &approval,
                               &error))
            ARENA_PUSH(arena, engine->approvals, engine->approval_count, approval);
        else
            log_line("a stored approval is left out: %s", error.text);
    }
}

void engine_set_approvals(struct engine *engine, json_t *approvals) {
    json_decref(engine->stored_approvals);
    engine->stored_approvals = approvals;
    gather_approvals(engine);
}

struct engine *engine_new(const struct engine_setup *setup, nanos now) {
    struct engine *engine = must_alloc(sizeof *engine);
    size_t memory = setup->config->limits.memory;
    engine->setup = *setup;
    engine->setup.sensor = must_strdup(setup->sensor);
    engine->policy = (struct policy){setup->config, setup->rules};
    engine->queue = (struct fact_queue){
        .max_bytes = memory / QUEUE_SHARE, .now = now, .sensor = engine->setup.sensor};
    engine->traffic =
        traffic_new(&engine->policy, &engine->queue, memory / TRAFFIC_SHARE, setup->since);
    engine->tracker =
        tracker_new(&engine->policy, &engine->queue, memory / TRACKER_SHARE, setup->since);
    gather_approvals(engine);
    return engine;
}

void engine_free(struct engine *engine) {
    if (!engine)
        return;
    tracker_free(engine->tracker);
    traffic_free(engine->traffic);
    fact_queue_free(&engine->queue);
    json_decref(engine->stored_approvals);
    table_free(&engine->out_of_scope);
    arena_free(&engine->approval_arena);
    arena_free(&engine->batch_arena);
    arena_free(&engine->partition_arena);
    buffer_free(&engine->scratch);
    free((void *)engine->setup.sensor);
    free(engine);
}

void engine_reload(struct engine *engine, const struct config *config, const struct rules *rules) {
    engine->policy = (struct policy){config, rules};
    traffic_policy_changed(engine->traffic);
    gather_approvals(engine);
}

struct interest engine_interest(const struct config *config, const struct rules *rules,
                                bool has_feeds) {
    struct interest interest = {.config = config, .rules = rules, .presence = has_feeds};
    /* Only a feed can say that a connection came from a container, and it says so later. */
    for (size_t i = 0; i < config->sandbox_count && has_feeds; i++)
        interest.every_connection |=
            config->sandboxes[i].containers.count || config->sandboxes[i].namespaces.count;
    return interest;
}

void engine_observe(struct engine *engine, const struct observation *observation) {
    engine->stats.observations++;
    traffic_observe(engine->traffic, observation);
}

void engine_event(struct engine *engine, const struct event *event) {
    const struct config *config = engine->policy.config;
    nanos now = engine->queue.now;
    engine->stats.events++;
    if (engine->setup.live && now && event->time) {
        engine->stats.late_events += event->time < now - config->limits.max_lateness;
        engine->stats.future_events += event->time > now + config->limits.max_skew;
    }
    if (event->kind >= EVENT_NET_LEASE)
        traffic_read_log(engine->traffic, event);
    else
        tracker_event(engine->tracker, event);
}

void engine_note_loss(struct engine *engine, nanos time) {
    traffic_note_loss(engine->traffic, time);
}

void engine_import(struct engine *engine, const struct store_entry *entry) {
    struct fact fact;
    if (fact_decode(entry->bytes, &fact) != PARSE_OK || fact.kind == FACT_VOID ||
        fact.kind >= FACT_ROUTED)
        return;
    fact.id = entry->id;
    fact_queue_put(&engine->queue, entry->partition, &fact,
                   fact.kind == FACT_BINDING ? FOR_EVERY_PROCESS : FOR_PARTITION);
}

static struct occasion occasion_of(struct engine *engine, bool last) {
    nanos now = engine->queue.now;
    return (struct occasion){.policy = &engine->policy,
                             .approvals = engine->approvals,
                             .approval_count = engine->approval_count,
                             .now = now,
                             .horizon =
                                 now - settling_time(engine->policy.config->limits.max_lateness),
                             .live = engine->setup.live,
                             .last = last,
                             .arena = &engine->partition_arena,
                             .scratch = &engine->scratch};
}

/* A hunt ends with a look at every host. A live run looks only at those that wait for a fact. */
static nanos last_look(const struct engine *engine) {
    return engine->setup.live ? engine->queue.now + LOOKUP_WAIT : TIME_NEVER - 1;
}

static enum store_status settle_host(struct engine *engine, struct partition *partition,
                                     const struct occasion *occasion) {
    struct host_models hosts = model_build(partition, occasion);
    struct publisher publisher = {.occasion = occasion,
                                  .store = engine->setup.store,
                                  .partition = partition,
                                  .hosts = &hosts,
                                  .out_of_scope = &engine->out_of_scope};
    enum store_status status = publish(&publisher);
    for (size_t i = 0; i < hosts.count; i++)
        model_compact(partition, occasion, &hosts.items[i]);
    return status;
}

static enum store_status settle_partition(struct engine *engine, const char *name, bool last) {
    arena_reset(&engine->partition_arena);
    struct occasion occasion = occasion_of(engine, last);
    struct partition partition;
    enum store_status status =
        partition_load(engine->setup.store, name, occasion.arena, &partition);
    if (status != STORE_OK)
        return status;
    if (text_starts(name, ADDRESS_PARTITION))
        router_route(&partition, &occasion);
    else
        status = settle_host(engine, &partition, &occasion);
    if (status != STORE_OK) {
        partition_release(&partition);
        return status;
    }
    if (last)
        partition.change.next_due = MAX(partition.change.next_due, last_look(engine) + 1);
    status = partition_commit(engine->setup.store, &partition);
    if (engine->setup.settled)
        engine->setup.settled(engine->setup.context);
    return status;
}

/* A partition that another process changed meanwhile stays due. */
static enum store_status settle_due(struct engine *engine, const char *prefix, nanos until,
                                    bool last) {
    struct store *store = engine->setup.store;
    size_t limit = engine->setup.live ? PARTITIONS_PER_BATCH : SIZE_MAX, conflicts = 0;
    for (size_t batch = 0; (last || batch < LIVE_BATCHES) && conflicts < MAX_CONFLICTS; batch++) {
        const char **names;
        size_t count, earlier_conflicts = conflicts;
        arena_reset(&engine->batch_arena);
        enum store_status status =
            store->ops->due(store, prefix, until, limit, &engine->batch_arena, &names, &count);
        for (size_t i = 0; status != STORE_UNAVAILABLE && i < count; i++) {
            status = settle_partition(engine, names[i], last);
            conflicts += status == STORE_CONFLICT;
        }
        if (status == STORE_UNAVAILABLE)
            return status;
        if (count < limit && conflicts == earlier_conflicts)
            break;
    }
    return STORE_OK;
}

static enum store_status hear_news(struct engine *engine) {
    struct store *store = engine->setup.store;
    struct store_entries news;
    do {
        arena_reset(&engine->batch_arena);
        enum store_status status = store->ops->news(store, &engine->batch_arena, &news);
        if (status != STORE_OK)
            return status;
        for (size_t i = 0; i < news.count; i++) {
            struct fact fact;
            if (fact_decode(news.items[i].bytes, &fact) != PARSE_OK)
                continue;
            traffic_hear(engine->traffic, &fact);
            tracker_hear(engine->tracker, news.items[i].partition, &fact);
        }
    } while (news.count);
    return STORE_OK;
}

/* A connection asks for its socket, and a socket for its connection, so this can take rounds. */
static enum store_status exchange_facts(struct engine *engine) {
    struct store *store = engine->setup.store;
    for (size_t round = 0; round < MAX_ROUNDS; round++) {
        tracker_settle(engine->tracker);
        if (round && !engine->queue.waiting.count)
            return STORE_OK;
        enum store_status status = fact_queue_flush(&engine->queue, store);
        status = status ?: settle_due(engine, ADDRESS_PARTITION, engine->queue.now, false);
        status = status ?: hear_news(engine);
        if (status != STORE_OK)
            return status;
    }
    tracker_settle(engine->tracker);
    return fact_queue_flush(&engine->queue, store);
}

static enum store_status advance(struct engine *engine, nanos now, bool last) {
    now = engine->queue.now = MAX(engine->queue.now, now);
    struct store *store = engine->setup.store;
    json_t *approvals = NULL;
    enum store_status status = store->ops->approvals(store, &approvals);
    if (approvals)
        engine_set_approvals(engine, approvals);
    status = status ?: exchange_facts(engine);
    status = status ?: settle_due(engine, HOST_PARTITION, last ? last_look(engine) : now, last);
    if (status == STORE_OK) { /* during an outage, the other side may still ask for these */
        traffic_expire(engine->traffic, now);
        tracker_expire(engine->tracker, now);
    }
    return status;
}

enum store_status engine_advance(struct engine *engine, nanos now) {
    return advance(engine, now, false);
}

enum store_status engine_finish(struct engine *engine, nanos now) {
    return advance(engine, now, true);
}

bool engine_backlogged(const struct engine *engine) {
    return engine->queue.bytes > engine->queue.max_bytes / 2;
}

static bool has_feed(const void *tracker, const char *partition) {
    return tracker_has_feed(tracker, partition);
}

struct engine_stats engine_stats(const struct engine *engine) {
    struct engine_stats stats = engine->stats;
    struct traffic_stats traffic = traffic_stats(engine->traffic);
    struct tracker_stats tracker = tracker_stats(engine->tracker);
    struct wire_hosts wire = traffic_count_hosts(engine->traffic, has_feed, engine->tracker);
    stats.facts = engine->queue.queued;
    stats.facts_waiting = engine->queue.waiting.count;
    stats.facts_dropped = engine->queue.dropped;
    stats.evictions = traffic.evictions + tracker.evictions;
    stats.middleman_traffic = traffic.from_middlemen + tracker.from_middlemen;
    stats.feed_hosts = tracker.hosts;
    stats.hosts_out_of_scope = engine->out_of_scope.count;
    stats.wire_addresses = wire.addresses;
    stats.feed_hosts_on_wire = wire.hosts_with_feed;
    stats.wire_addresses_without_feed = wire.without_feed;
    return stats;
}

json_t *engine_stats_json(const struct engine_stats *stats) {
    json_t *hosts = json_object(), *engine = json_object();
    record_set_count(hosts, "in_feeds", stats->feed_hosts);
    record_set_count(hosts, "on_wire", stats->wire_addresses);
    record_set_count(hosts, "in_both", stats->feed_hosts_on_wire);
    record_set_count(hosts, "without_feed", stats->wire_addresses_without_feed);
    record_set_count(hosts, "out_of_scope", stats->hosts_out_of_scope);
    record_set_count(engine, "observations", stats->observations);
    record_set_count(engine, "events", stats->events);
    record_set_count(engine, "facts", stats->facts);
    record_set_count(engine, "late_events", stats->late_events);
    record_set_count(engine, "future_events", stats->future_events);
    record_set_count(engine, "facts_dropped", stats->facts_dropped);
    record_set_count(engine, "evictions", stats->evictions);
    record_set_count(engine, "middleman_traffic", stats->middleman_traffic);
    return json_pack("{s:o,s:o}", "hosts", hosts, "engine", engine);
}

void engine_save(const struct engine *engine, struct buffer *out) {
    tracker_save(engine->tracker, out);
}

bool engine_restore(struct engine *engine, struct cursor saved, struct error *error) {
    return tracker_restore(engine->tracker, saved, error);
}
