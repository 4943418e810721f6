#include "sensor/engine/engine.h"

#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/endpoint/processes/tracker.h"
#include "sensor/engine/alerts/publish.h"
#include "sensor/engine/alerts/update.h"
#include "sensor/engine/compact/compact.h"
#include "sensor/engine/compact/unfold.h"
#include "sensor/engine/correlate/hosts.h"
#include "sensor/engine/correlate/router.h"
#include "sensor/engine/transfer.h"
#include "sensor/network/traffic/traffic.h"
#include "sensor/policy/config/budget.h"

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
    struct approval_index approvals;
    uint64_t policy_digest;
    bool policy_changed;   /* by a reload, so every host must be judged again */
    uint64_t store_losses; /* that it has made up for */
    struct table out_of_scope;
    struct arena approval_arena, batch_arena, partition_arena;
    struct buffer scratch;
    struct packer packer;
};

static void gather_approvals(struct engine *engine) {
    const struct config *config = engine->policy.config;
    struct arena *arena = &engine->approval_arena;
    arena_reset(arena);
    struct approval *approvals = NULL;
    size_t count = 0;
    for (size_t i = 0; i < config->approval_count; i++)
        ARENA_PUSH(arena, approvals, count, config->approvals[i]);
    for (size_t i = 0; i < json_array_size(engine->stored_approvals); i++) {
        struct approval approval;
        struct error error;
        if (approval_from_json(json_array_get(engine->stored_approvals, i), arena, &approval,
                               &error))
            ARENA_PUSH(arena, approvals, count, approval);
        else
            log_line("a stored approval is left out: %s", error.text);
    }
    engine->policy_digest = hash_text(config->unapproved, rules_version(engine->policy.rules));
    for (size_t i = 0; i < count; i++)
        engine->policy_digest += hash_text(0, approvals[i].id);
    approval_index_free(&engine->approvals);
    engine->approvals = approval_index_of(approvals, count, arena);
}

static void set_approvals(struct engine *engine, json_t *approvals) {
    json_decref(engine->stored_approvals);
    engine->stored_approvals = approvals;
    gather_approvals(engine);
}

struct engine *engine_new(const struct engine_setup *setup, nanos now) {
    struct engine *engine = must_alloc(sizeof *engine);
    engine->setup = *setup;
    engine->setup.sensor = must_strdup(setup->sensor);
    engine->policy = (struct policy){setup->config, setup->rules};
    engine->queue = (struct fact_queue){.max_bytes = memory_share(setup->config, MEMORY_FACT_QUEUE),
                                        .now = now,
                                        .received_from = setup->received_from,
                                        .sensor = engine->setup.sensor};
    engine->traffic = traffic_new(&engine->policy, &engine->queue,
                                  memory_share(setup->config, MEMORY_CONNECTIONS), setup->since);
    engine->tracker = tracker_new(&engine->policy, &engine->queue,
                                  memory_share(setup->config, MEMORY_PROCESSES), setup->since);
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
    approval_index_free(&engine->approvals);
    arena_free(&engine->approval_arena);
    arena_free(&engine->batch_arena);
    arena_free(&engine->partition_arena);
    buffer_free(&engine->scratch);
    packer_free(&engine->packer);
    free((void *)engine->setup.sensor);
    free(engine);
}

void engine_reload(struct engine *engine, const struct config *config, const struct rules *rules) {
    engine->policy = (struct policy){config, rules};
    traffic_policy_changed(engine->traffic);
    uint64_t before = engine->policy_digest;
    tracker_policy_changed(engine->tracker);
    gather_approvals(engine);
    engine->policy_changed |= engine->policy_digest != before;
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
    tracker_observe(engine->tracker, observation);
}

void engine_event(struct engine *engine, const struct event *event) {
    const struct config *config = engine->policy.config;
    nanos now = engine->queue.now;
    engine->stats.events++;
    if (engine->setup.live && now && event->time) {
        engine->stats.late_events += event->time < now - config->limits.max_lateness;
        engine->stats.future_events += event->time > now + config->limits.max_skew;
    }
    if (event_is_network_log(event->kind))
        traffic_read_log(engine->traffic, event);
    else
        tracker_event(engine->tracker, event);
}

void engine_note_loss(struct engine *engine, nanos time) {
    traffic_note_loss(engine->traffic, time);
}

static struct evaluation evaluation_of(struct engine *engine, bool last) {
    nanos now = engine->queue.now;
    return (struct evaluation){.policy = &engine->policy,
                               .approvals = &engine->approvals,
                               .policy_digest = engine->policy_digest,
                               .now = now,
                               .horizon =
                                   now - finality_delay(engine->policy.config->limits.max_lateness),
                               .live = engine->setup.live,
                               .last = last,
                               .arena = &engine->partition_arena,
                               .scratch = &engine->scratch,
                               .packer = &engine->packer};
}

static void import_fact(void *context, const char *partition, const struct fact *fact) {
    struct engine *engine = context;
    if (fact->kind != FACT_VOID)
        fact_queue_put(&engine->queue, partition, fact,
                       fact->kind == FACT_BINDING ? FOR_EVERY_PROCESS : FOR_PARTITION);
    if (engine_backlogged(engine))
        fact_queue_flush(&engine->queue, engine->setup.store);
}

enum store_status engine_import(struct engine *engine, struct store *from) {
    struct evaluation evaluation = evaluation_of(engine, false);
    json_t *approvals = NULL;
    enum store_status status = transfer_facts(from, &evaluation, import_fact, engine);
    status = status ?: from->ops->approvals(from, &approvals);
    set_approvals(engine, approvals);
    return status;
}

/* A hunt ends with a look at every host. A live run looks only at those that wait for something. */
static nanos last_look(const struct engine *engine) {
    return engine->setup.live ? engine->queue.now + MAX(LOOKUP_WAIT, TOTALS_AT_LATEST)
                              : TIME_NEVER - 1;
}

static enum store_status evaluate_host(struct engine *engine, struct partition *partition) {
    enum store_status status = unfold_host(partition);
    if (status != STORE_OK)
        return status;
    partition_sort(partition);
    struct host_models hosts = model_build(partition);
    status = publish(partition, &hosts, &engine->out_of_scope);
    compact_host(partition, &hosts);
    return status;
}

static enum store_status evaluate_partition(struct engine *engine, const char *name, bool last) {
    arena_reset(&engine->partition_arena);
    struct evaluation evaluation = evaluation_of(engine, last);
    struct partition partition;
    enum store_status status = partition_load(engine->setup.store, name, &evaluation, &partition);
    if (status != STORE_OK)
        return status;
    if (partition.from_future) /* a process of that release will see to it */
        partition_wake(&partition, evaluation.now + SECOND);
    else if (text_starts(name, ADDRESS_PARTITION))
        status = router_route(&partition);
    else
        status = evaluate_host(engine, &partition);
    if (status != STORE_OK) {
        partition_release(&partition);
        return status;
    }
    if (last)
        partition.change.next_due = MAX(partition.change.next_due, last_look(engine) + 1);
    bool has_messages = partition.messages != NULL;
    status = partition_commit(&partition);
    if (has_messages && engine->setup.committed)
        engine->setup.committed(engine->setup.context);
    return status;
}

/* A partition that another process changed meanwhile stays due. */
static enum store_status evaluate_due(struct engine *engine, const char *prefix, nanos until,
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
            status = evaluate_partition(engine, names[i], last);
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
        tracker_refresh(engine->tracker);
        if (round && !engine->queue.waiting.count)
            return STORE_OK;
        enum store_status status = fact_queue_flush(&engine->queue, store);
        status = status ?: evaluate_due(engine, ADDRESS_PARTITION, engine->queue.now, false);
        status = status ?: hear_news(engine);
        if (status != STORE_OK)
            return status;
    }
    tracker_refresh(engine->tracker);
    return fact_queue_flush(&engine->queue, store);
}

static enum store_status wake_all_hosts(struct engine *engine) {
    struct store *store = engine->setup.store;
    struct store_decision decision = {0};
    arena_reset(&engine->batch_arena);
    enum store_status status =
        store->ops->due(store, HOST_PARTITION, TIME_NEVER - 1, SIZE_MAX, &engine->batch_arena,
                        &decision.wake.items, &decision.wake.count);
    status = status ?: store->ops->decide(store, &decision, NULL);
    engine->policy_changed = status != STORE_OK;
    return status;
}

static enum store_status advance(struct engine *engine, nanos now, bool last) {
    now = engine->queue.now = MAX(engine->queue.now, now);
    struct store *store = engine->setup.store;
    json_t *approvals = NULL;
    enum store_status status =
        engine->setup.live ? store->ops->approvals(store, &approvals) : STORE_OK;
    if (approvals)
        set_approvals(engine, approvals);
    if (store->ops->stats(store).losses > engine->store_losses) {
        engine->store_losses = store->ops->stats(store).losses;
        fact_queue_forget_sent(&engine->queue);
    }
    if (engine->policy_changed)
        status = status ?: wake_all_hosts(engine);
    status = status ?: exchange_facts(engine);
    status = status ?: evaluate_due(engine, HOST_PARTITION, last ? last_look(engine) : now, last);
    if (status == STORE_OK) { /* during an outage, the other side may still ask for these */
        traffic_expire(engine->traffic, now);
        tracker_expire(engine->tracker, now);
    }
    return status;
}

enum store_status engine_advance(struct engine *engine, nanos now) {
    return advance(engine, now, false);
}

enum store_status engine_unload(struct engine *engine, nanos now) {
    engine->queue.now = MAX(engine->queue.now, now);
    return exchange_facts(engine);
}

enum store_status engine_change_store(struct engine *engine, struct store *store) {
    struct evaluation evaluation = evaluation_of(engine, false);
    enum store_status status = hear_news(engine);
    status = status ?: transfer_partitions(engine->setup.store, store, &evaluation);
    engine->setup.store = store;
    return status;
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

void engine_count_hosts(struct engine *engine) {
    struct wire_hosts wire = traffic_count_hosts(engine->traffic, has_feed, engine->tracker);
    engine->stats.wire_addresses = wire.addresses;
    engine->stats.feed_hosts_on_wire = wire.hosts_with_feed;
    engine->stats.wire_addresses_without_feed = wire.without_feed;
}

struct engine_stats engine_stats(const struct engine *engine) {
    struct engine_stats stats = engine->stats;
    struct traffic_stats traffic = traffic_stats(engine->traffic);
    struct tracker_stats tracker = tracker_stats(engine->tracker);
    stats.facts = engine->queue.queued;
    stats.facts_waiting = engine->queue.waiting.count;
    stats.facts_dropped = engine->queue.dropped;
    stats.evictions = traffic.evictions + tracker.evictions;
    stats.middleman_traffic = traffic.from_middlemen + tracker.from_middlemen;
    stats.feed_hosts = tracker.hosts;
    stats.hosts_out_of_scope = engine->out_of_scope.count;
    return stats;
}

json_t *engine_addresses_without_feed(const struct engine *engine, size_t limit) {
    return traffic_list_without_feed(engine->traffic, has_feed, engine->tracker, limit);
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
