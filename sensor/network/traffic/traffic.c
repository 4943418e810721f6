#include "sensor/network/traffic/traffic.h"

#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/network/traffic/connections.h"
#include "sensor/network/traffic/logs.h"
#include "sensor/network/traffic/loop_facts.h"
#include "sensor/network/traffic/names.h"
#include "sensor/network/traffic/presence.h"

enum { BYTES_PER_ENTRY = 1024, CLIENTS_PER_LOOP = 8 }; /* an entry in each of the tables */
enum { OTHER_SITE_SHARE = 4 };

struct traffic {
    struct reporter reporter;
    struct answer_cache answers;
    struct connections connections;
    struct loop_facts loop_facts;
    struct presence presence;
    struct traffic *next_site; /* a network log of another site has tables of its own */
};

struct traffic *traffic_new(const struct policy *policy, struct fact_queue *queue, size_t memory,
                            nanos since) {
    struct traffic *traffic = must_alloc(sizeof *traffic);
    struct reporter *reporter = &traffic->reporter;
    size_t cap = MAX(memory / BYTES_PER_ENTRY, 1024);
    *traffic = (struct traffic){
        .reporter = {.policy = policy, .queue = queue, .since = since, .table_cap = cap},
        .answers = {.cap = cap},
        .connections = {.reporter = reporter, .answers = &traffic->answers},
        .loop_facts = {.reporter = reporter,
                       .loops = loops_new(policy->rules, cap / CLIENTS_PER_LOOP)},
        .presence = {.reporter = reporter}};
    return traffic;
}

void traffic_free(struct traffic *traffic) {
    for (struct traffic *next; traffic; traffic = next) {
        next = traffic->next_site;
        answers_free(&traffic->answers);
        connections_free(&traffic->connections);
        loop_facts_free(&traffic->loop_facts);
        presence_free(&traffic->presence);
        arena_free(&traffic->reporter.scratch);
        free(traffic->reporter.site);
        free(traffic);
    }
}

void traffic_expire(struct traffic *traffic, nanos now) {
    const struct config *config = traffic->reporter.policy->config;
    nanos recent = now - finality_delay(config->limits.max_lateness);
    for (; traffic; traffic = traffic->next_site) {
        answers_expire(&traffic->answers, recent);
        connections_expire(&traffic->connections, recent);
        loop_facts_expire(&traffic->loop_facts, recent);
        presence_expire(&traffic->presence, now - config->lookback_days * DAY);
    }
}

void traffic_policy_changed(struct traffic *traffic) {
    for (; traffic; traffic = traffic->next_site)
        loops_set_rules(traffic->loop_facts.loops, traffic->reporter.policy->rules);
}

void traffic_note_loss(struct traffic *traffic, nanos time) {
    traffic->reporter.last_loss = time;
}

struct traffic_stats traffic_stats(const struct traffic *traffic) {
    struct traffic_stats stats = {0};
    for (; traffic; traffic = traffic->next_site) {
        stats.evictions += traffic->reporter.evictions + traffic->answers.evictions +
                           loops_evicted(traffic->loop_facts.loops);
        stats.from_middlemen += traffic->reporter.from_middlemen;
    }
    return stats;
}

void traffic_observe(struct traffic *traffic, const struct observation *observation) {
    if (observation->time <= 0 || observation->time > TIME_MAX)
        return;
    struct fact connection;
    switch (observation->kind) {
    case OBSERVED_PRESENCE:
        presence_observe(&traffic->presence, observation);
        break;
    case OBSERVED_LEASE:
        presence_observe_lease(&traffic->presence, observation);
        break;
    case OBSERVED_LOOKUP:
    case OBSERVED_ANSWER:
        names_observe_lookup(&traffic->reporter, &traffic->answers, observation);
        break;
    case OBSERVED_CONNECTION:
        loops_note_hello(traffic->loop_facts.loops, observation->client.ip,
                         (struct hello){observation->name, observation->ja4}, observation->time);
        connections_observe(&traffic->connections, observation);
        break;
    case OBSERVED_PROGRESS:
        connections_progress(&traffic->connections, observation);
        break;
    case OBSERVED_TURN:
        if (connections_find(&traffic->connections, observation, &connection))
            loop_facts_add_turn(&traffic->loop_facts, &connection, observation);
        break;
    case OBSERVED_STATEMENT:
        connections_statement(&traffic->connections, observation);
        break;
    case OBSERVED_NAME: /* for the endpoint side */
        break;
    }
    arena_reset(&traffic->reporter.scratch);
}

/* `site` may be NULL. Only the configuration names sites, so there are few. */
static struct traffic *traffic_of_site(struct traffic *traffic, const char *site) {
    const struct reporter *own = &traffic->reporter;
    size_t memory = own->table_cap * BYTES_PER_ENTRY / OTHER_SITE_SHARE;
    for (; site && !text_equal(reporter_site(&traffic->reporter), site);
         traffic = traffic->next_site)
        if (!traffic->next_site) {
            traffic->next_site = traffic_new(own->policy, own->queue, memory, own->since);
            traffic->next_site->reporter.site = must_strdup(site);
        }
    return traffic;
}

void traffic_read_log(struct traffic *traffic, const struct event *event) {
    traffic = traffic_of_site(traffic, event->site);
    struct observation observation = observation_of_log(traffic->reporter.policy->rules, event);
    struct observation presence = observation;
    presence.kind = OBSERVED_PRESENCE;
    if (!observation.client_name && event->kind != EVENT_NET_OPERATION)
        traffic_observe(traffic, &presence);
    traffic_observe(traffic, &observation);
}

void traffic_hear(struct traffic *traffic, const struct fact *fact) {
    for (; traffic; traffic = traffic->next_site)
        if (fact->kind == FACT_BINDING)
            presence_claim(&traffic->presence, fact);
        else if (fact->kind == FACT_SOCKET)
            connections_ask(&traffic->connections, fact);
}

static bool is_fed(const struct known_address *address, has_feed_fn *has_feed,
                   const void *context) {
    return address->fed || (address->claimant && has_feed(context, address->claimant));
}

struct wire_hosts traffic_count_hosts(const struct traffic *traffic, has_feed_fn *has_feed,
                                      const void *context) {
    struct wire_hosts counts = {0};
    struct table hosts = {0};
    for (; traffic; traffic = traffic->next_site)
        TABLE_EACH(struct known_address, address, &traffic->presence.addresses) {
            if (!address->last_seen)
                continue;
            counts.addresses++;
            if (is_fed(address, has_feed, context))
                table_get(&hosts, address->claimant, strlen(address->claimant), 0, NULL);
            else
                counts.without_feed++;
        }
    counts.hosts_with_feed = hosts.count;
    table_free(&hosts);
    return counts;
}

static json_t *describe_address(const struct traffic *traffic,
                                const struct known_address *address) {
    const char *name = address->claimant ? address->claimant + strlen(HOST_PARTITION) : NULL;
    const struct ip *ip = table_key(address);
    return json_pack("{s:o, s:o, s:o, s:o}", "address", json_ip(*ip), "site",
                     json_text(reporter_site(&traffic->reporter)), "name", json_text(name),
                     "last_seen", json_time(address->last_seen));
}

json_t *traffic_list_without_feed(const struct traffic *traffic, has_feed_fn *has_feed,
                                  const void *context, size_t limit) {
    json_t *list = json_array();
    uint64_t left = traffic_count_hosts(traffic, has_feed, context).without_feed;
    for (; traffic; traffic = traffic->next_site)
        TABLE_EACH(struct known_address, address, &traffic->presence.addresses)
            if (address->last_seen && !is_fed(address, has_feed, context) && left-- <= limit)
                json_array_append_new(list, describe_address(traffic, address));
    return list;
}
