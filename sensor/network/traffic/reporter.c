#include "sensor/network/traffic/reporter.h"

#include "sensor/base/hash.h"
#include "sensor/facts/addresses.h"

#define LOSS_SHADOW MINUTE /* facts this close to a loss of packets may be incomplete */

const char *reporter_site(const struct reporter *reporter) {
    return reporter->site ?: reporter->policy->config->site;
}

void reporter_trim(struct reporter *reporter, struct table *table, nanos horizon,
                   void (*release)(void *entry)) {
    for (void *entry; (entry = table_oldest(table));) {
        nanos time = *(const nanos *)entry;
        if (time >= horizon && table->count <= reporter->table_cap)
            return;
        reporter->evictions += time >= horizon;
        if (release)
            release(entry);
        table_remove(table, entry);
    }
}

struct fact reporter_fact(const struct reporter *reporter, enum fact_kind kind,
                          const struct observation *observation) {
    static const uint32_t flags[][2] = {{FLOW_ANSWERED, FACT_ANSWERED},
                                        {FLOW_NAME_HIDDEN, FACT_NAME_HIDDEN},
                                        {FLOW_NAME_LOST, FACT_NAME_LOST},
                                        {FLOW_TUNNELLED, FACT_TUNNELLED},
                                        {FLOW_GAPS, FACT_PACKET_LOSS}};
    const struct sandbox *sandbox =
        config_sandbox_of_address(reporter->policy->config, observation->client.ip);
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
    fact.tool = observation->tool;
    fact.process.user = observation->user;
    if (observation->client_name) { /* away from the site, where its address means nothing */
        fact.host = (struct identity){.tool = observation->tool, .name = observation->client_name};
        fact.tie = TIE_FEED;
        fact.sandbox = NULL;
    }
    for (size_t i = 0; i < COUNT(flags); i++)
        fact.flags |= observation->flags & flags[i][0] ? flags[i][1] : 0;
    if (reporter->last_loss && time_apart(reporter->last_loss, observation->time) < LOSS_SHADOW)
        fact.flags |= FACT_PACKET_LOSS;
    return fact;
}

/* A resolver or a proxy speaks for its clients, so its own address gets no facts. */
static bool admit(struct reporter *reporter, const struct fact *fact) {
    bool middleman = is_middleman(config_host(reporter->policy->config, fact->net.client.ip)) &&
                     !fact->host.name && !(fact->flags & FACT_FROM_SERVER);
    reporter->from_middlemen += middleman && fact->net.provider;
    return !middleman && fact_moment(fact) >= reporter->since;
}

static const char *partition_of(const struct reporter *reporter, const struct fact *fact,
                                char out[PARTITION_SIZE]) {
    return fact->host.name ? host_partition(&fact->host, out)
                           : address_partition(reporter_site(reporter), fact->net.client.ip, out);
}

void reporter_put(struct reporter *reporter, const struct fact *fact) {
    char partition[PARTITION_SIZE];
    if (admit(reporter, fact))
        fact_queue_put(reporter->queue, partition_of(reporter, fact, partition), fact,
                       FOR_PARTITION);
}

void reporter_withdraw(struct reporter *reporter, const struct fact *fact) {
    char partition[PARTITION_SIZE];
    fact_queue_withdraw(reporter->queue, partition_of(reporter, fact, partition), fact->id);
}

void reporter_put_earliest(struct reporter *reporter, struct fact *fact, const char *subject,
                           nanos period) {
    char partition[PARTITION_SIZE];
    if (!admit(reporter, fact))
        return;
    partition_of(reporter, fact, partition);
    fact->id = hash_text(hash_text(fact->kind, partition), subject);
    fact->id = hash_number(fact->id, (uint64_t)(fact->cited.time / period));
    if (fact_queue_is_earliest(reporter->queue, fact->id, fact->cited.time))
        fact_queue_put_earliest(reporter->queue, partition, fact, FOR_PARTITION);
}
