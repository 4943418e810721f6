#include "sensor/network/traffic/presence.h"

#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/base/hash.h"

static void release_address(void *address) {
    free(((struct known_address *)address)->claimant);
}

void presence_expire(struct presence *presence, nanos horizon) {
    reporter_trim(presence->reporter, &presence->addresses, horizon, release_address);
}

static struct known_address *address_get(struct presence *presence, struct ip ip, nanos time) {
    presence_expire(presence, 0);
    struct known_address *address =
        table_get(&presence->addresses, &ip, sizeof ip, sizeof *address, NULL);
    address->heard = MAX(address->heard, time);
    table_touch(&presence->addresses, address);
    return address;
}

static void report(struct presence *presence, struct ip ip, nanos time) {
    struct fact fact = {
        .kind = FACT_COVERAGE, .coverage.of = COVERS_WIRE, .cited.time = time, .net.client.ip = ip};
    reporter_put_earliest(presence->reporter, &fact, NULL, HOUR);
}

static void set_claimant(struct known_address *address, const struct identity *host) {
    char partition[PARTITION_SIZE];
    bool same = text_equal(address->claimant, host_partition(host, partition));
    address->fed = (same && address->fed) || identity_from_feed(host);
    if (same)
        return;
    free(address->claimant);
    address->claimant = must_strdup(partition);
}

void presence_observe(struct presence *presence, const struct observation *observation) {
    struct ip ip = observation->client.ip;
    struct known_address *address = address_get(presence, ip, observation->time);
    if (observation->time - address->first_seen > 2 * BINDING_REACH)
        address->first_seen = observation->time;
    address->last_seen = observation->time;
    const struct declared_host *declared = config_host(presence->reporter->policy->config, ip);
    if (declared && declared->name && declared->role != ROLE_POOL)
        set_claimant(address, &(struct identity){.tool = "config", .name = declared->name});
    if (address->claimant)
        report(presence, ip, observation->time);
}

void presence_claim(struct presence *presence, const struct fact *binding) {
    if ((!binding->host.name && !binding->host.id) || ip_is_known(binding->net.server.ip))
        return;
    struct known_address *address =
        address_get(presence, binding->net.client.ip, binding->cited.time);
    bool unreported = !address->claimant && address->last_seen;
    set_claimant(address, &binding->host);
    if (unreported) {
        report(presence, binding->net.client.ip, address->first_seen);
        report(presence, binding->net.client.ip, address->last_seen);
    }
}

void presence_observe_lease(struct presence *presence, const struct observation *lease) {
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
        fact.host.name =
            arena_text(&presence->reporter->scratch, lease->name, short_name_length(lease->name));
    }
    char partition[PARTITION_SIZE];
    address_partition(reporter_site(presence->reporter), lease->client.ip, partition);
    fact.id = hash_text(hash_text(fact.kind, partition), fact.host.name);
    fact.id = hash_number(fact.id, (uint64_t)(lease->time / SECOND) * 2 + !lease->lease_length);
    fact_queue_put_earliest(presence->reporter->queue, partition, &fact, FOR_EVERY_PROCESS);
}

void presence_free(struct presence *presence) {
    presence_expire(presence, INT64_MAX);
    table_free(&presence->addresses);
}
