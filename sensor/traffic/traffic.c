#include <stdlib.h>

#include "parsers/base/memory.h"
#include "sensor/base/hash.h"
#include "sensor/traffic/state.h"

enum { BYTES_PER_ENTRY = 1024, CLIENTS_PER_LOOP = 8 }; /* an entry in each of the tables */
#define LOSS_SHADOW MINUTE

struct traffic *traffic_new(const struct policy *policy, struct fact_queue *queue, size_t memory,
                            nanos since) {
    struct traffic *traffic = must_alloc(sizeof *traffic);
    traffic->policy = policy;
    traffic->queue = queue;
    traffic->since = since;
    traffic->table_cap = MAX(memory / BYTES_PER_ENTRY, 1024);
    traffic->loops = loops_new(policy->rules, traffic->table_cap / CLIENTS_PER_LOOP);
    return traffic;
}

static void expire(struct traffic *traffic, nanos recent, nanos lasting) {
    names_expire(traffic, recent);
    connections_expire(traffic, recent);
    presence_expire(traffic, lasting);
}

void traffic_expire(struct traffic *traffic, nanos now) {
    const struct config *config = traffic->policy->config;
    expire(traffic, now - settling_time(config->limits.max_lateness),
           now - config->lookback_days * DAY);
}

void traffic_free(struct traffic *traffic) {
    if (!traffic)
        return;
    expire(traffic, INT64_MAX, INT64_MAX);
    struct table *tables[] = {&traffic->names, &traffic->connections, &traffic->by_socket,
                              &traffic->open_loops, &traffic->addresses};
    for (size_t i = 0; i < COUNT(tables); i++)
        table_free(tables[i]);
    loops_free(traffic->loops);
    arena_free(&traffic->scratch);
    free(traffic);
}

void traffic_policy_changed(struct traffic *traffic) {
    loops_set_rules(traffic->loops, traffic->policy->rules);
}

void traffic_note_loss(struct traffic *traffic, nanos time) {
    traffic->last_loss = time;
}

struct traffic_stats traffic_stats(const struct traffic *traffic) {
    struct traffic_stats stats = traffic->stats;
    stats.evictions += loops_evicted(traffic->loops);
    return stats;
}

void traffic_trim(struct traffic *traffic, struct table *table, size_t time_at, nanos horizon,
                  void (*release)(void *entry)) {
    for (char *entry; (entry = table_oldest(table));) {
        nanos time;
        memcpy(&time, entry + time_at, sizeof time);
        if (time >= horizon && table->count <= traffic->table_cap)
            return;
        traffic->stats.evictions += time >= horizon;
        if (release)
            release(entry);
        table_remove(table, entry);
    }
}

struct fact traffic_fact(const struct traffic *traffic, enum fact_kind kind,
                         const struct observation *observation) {
    static const uint32_t flags[][2] = {{FLOW_ANSWERED, FACT_ANSWERED},
                                        {FLOW_NAME_HIDDEN, FACT_NAME_HIDDEN},
                                        {FLOW_NAME_LOST, FACT_NAME_LOST},
                                        {FLOW_TUNNELLED, FACT_TUNNELLED},
                                        {FLOW_GAPS, FACT_PACKET_LOSS}};
    const struct sandbox *sandbox =
        config_sandbox_of_address(traffic->policy->config, observation->client.ip);
    struct fact fact = {.kind = kind,
                        .cited = {observation->time, observation->source, observation->record},
                        .sandbox = sandbox ? sandbox->name : NULL,
                        .net = {.transport = observation->transport,
                                .client = observation->client,
                                .server = observation->server,
                                .start = observation->flow_start,
                                .protocol = observation->protocol,
                                .name = observation->name,
                                .ja4 = observation->ja4,
                                .bytes_out = observation->bytes_out,
                                .bytes_in = observation->bytes_in}};
    for (size_t i = 0; i < COUNT(flags); i++)
        fact.flags |= observation->flags & flags[i][0] ? flags[i][1] : 0;
    if (traffic->last_loss && time_apart(traffic->last_loss, observation->time) < LOSS_SHADOW)
        fact.flags |= FACT_PACKET_LOSS;
    return fact;
}

static bool to_blame(struct traffic *traffic, const struct fact *fact) {
    const struct declared_host *declared =
        config_host(traffic->policy->config, fact->net.client.ip);
    bool middleman = declared && (declared->role == ROLE_RESOLVER || declared->role == ROLE_PROXY);
    traffic->stats.from_middlemen += middleman && fact->net.provider;
    return !middleman && fact_moment(fact) >= traffic->since;
}

void traffic_report(struct traffic *traffic, const struct fact *fact) {
    char partition[PARTITION_SIZE];
    if (!to_blame(traffic, fact))
        return;
    address_partition(traffic->policy->config->site, fact->net.client.ip, partition);
    fact_queue_put(traffic->queue, partition, fact, FOR_PARTITION);
}

void traffic_report_earliest(struct traffic *traffic, struct fact *fact, const char *subject,
                             nanos period) {
    char partition[PARTITION_SIZE];
    if (!to_blame(traffic, fact))
        return;
    address_partition(traffic->policy->config->site, fact->net.client.ip, partition);
    fact->id = hash_text(hash_text(fact->kind, partition), subject);
    fact->id = hash_number(fact->id, (uint64_t)(fact->cited.time / period));
    if (fact_queue_is_earliest(traffic->queue, fact->id, fact->cited.time))
        fact_queue_put_earliest(traffic->queue, partition, fact, FOR_PARTITION);
}

static void observe_lease(struct traffic *traffic, const struct observation *lease) {
    /* A lease with no name may be the same host's renewal, so it changes nothing. */
    if (!lease->name && lease->lease_length)
        return;
    struct fact fact = {.kind = FACT_BINDING,
                        .cited = {lease->time, lease->source, lease->record},
                        .until = MIN(lease->time + MIN(lease->lease_length, TIME_MAX), TIME_MAX),
                        .net.client.ip = lease->client.ip,
                        .tie = TIE_DHCP};
    if (lease->name && short_name_length(lease->name)) {
        fact.host.tool = "dhcp";
        fact.host.name = arena_text(&traffic->scratch, lease->name, short_name_length(lease->name));
    }
    char partition[PARTITION_SIZE];
    address_partition(traffic->policy->config->site, lease->client.ip, partition);
    fact.id = hash_text(hash_text(fact.kind, partition), fact.host.name);
    fact.id = hash_number(fact.id, (uint64_t)(lease->time / SECOND) * 2 + !lease->lease_length);
    fact_queue_put_earliest(traffic->queue, partition, &fact, FOR_EVERY_PROCESS);
}

void traffic_observe(struct traffic *traffic, const struct observation *observation) {
    static void (*const handlers[])(struct traffic *, const struct observation *) = {
        [OBSERVED_PRESENCE] = presence_observe,      [OBSERVED_LEASE] = observe_lease,
        [OBSERVED_LOOKUP] = names_observe_lookup,    [OBSERVED_ANSWER] = names_observe_lookup,
        [OBSERVED_CONNECTION] = connections_observe, [OBSERVED_PROGRESS] = connections_progress,
        [OBSERVED_TURN] = connections_turn,          [OBSERVED_STATEMENT] = connections_statement};
    if (observation->time <= 0 || observation->time > TIME_MAX)
        return;
    handlers[observation->kind](traffic, observation);
    arena_reset(&traffic->scratch);
}

void traffic_hear(struct traffic *traffic, const struct fact *fact) {
    if (fact->kind == FACT_BINDING)
        presence_claim(traffic, fact);
    else if (fact->kind == FACT_SOCKET)
        connections_ask(traffic, fact);
}
