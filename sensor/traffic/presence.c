/* Which addresses the wire shows. That reaches the store only for addresses that a host claims. */
#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/traffic/state.h"

struct address {
    nanos heard;
    nanos first_seen, last_seen; /* of the current stretch; 0 where only claimed */
    char *claimant;              /* a host's partition */
};

static void release_address(void *address) {
    free(((struct address *)address)->claimant);
}

void presence_expire(struct traffic *traffic, nanos horizon) {
    traffic_trim(traffic, &traffic->addresses, offsetof(struct address, heard), horizon,
                 release_address);
}

static struct address *address_get(struct traffic *traffic, struct ip ip, nanos time) {
    presence_expire(traffic, 0);
    struct address *address = table_get(&traffic->addresses, &ip, sizeof ip, sizeof *address, NULL);
    address->heard = MAX(address->heard, time);
    table_touch(&traffic->addresses, address);
    return address;
}

static void report(struct traffic *traffic, struct ip ip, nanos time) {
    struct fact fact = {
        .kind = FACT_COVERAGE, .coverage = COVERS_WIRE, .cited.time = time, .net.client.ip = ip};
    traffic_report_earliest(traffic, &fact, NULL, HOUR);
}

static void set_claimant(struct address *address, const struct identity *host) {
    char partition[PARTITION_SIZE];
    if (text_equal(address->claimant, host_partition(host, partition)))
        return;
    free(address->claimant);
    address->claimant = must_strdup(partition);
}

void presence_observe(struct traffic *traffic, const struct observation *observation) {
    struct ip ip = observation->client.ip;
    struct address *address = address_get(traffic, ip, observation->time);
    if (observation->time - address->first_seen > 2 * BINDING_REACH)
        address->first_seen = observation->time;
    address->last_seen = observation->time;
    const struct declared_host *declared = config_host(traffic->policy->config, ip);
    if (declared && declared->name && declared->role != ROLE_POOL)
        set_claimant(address, &(struct identity){.tool = "config", .name = declared->name});
    if (address->claimant)
        report(traffic, ip, observation->time);
}

void presence_claim(struct traffic *traffic, const struct fact *binding) {
    if ((!binding->host.name && !binding->host.id) || ip_is_known(binding->net.server.ip))
        return;
    struct address *address = address_get(traffic, binding->net.client.ip, binding->cited.time);
    bool unreported = !address->claimant && address->last_seen;
    set_claimant(address, &binding->host);
    if (unreported) {
        report(traffic, binding->net.client.ip, address->first_seen);
        report(traffic, binding->net.client.ip, address->last_seen);
    }
}

struct wire_hosts traffic_count_hosts(const struct traffic *traffic,
                                      bool (*has_feed)(const void *context, const char *partition),
                                      const void *context) {
    struct wire_hosts counts = {0};
    struct table hosts = {0};
    TABLE_EACH(struct address, address, &traffic->addresses) {
        if (!address->last_seen)
            continue;
        counts.addresses++;
        if (address->claimant && has_feed(context, address->claimant))
            table_get(&hosts, address->claimant, strlen(address->claimant), 0, NULL);
        else
            counts.without_feed++;
    }
    counts.hosts_with_feed = hosts.count;
    table_free(&hosts);
    return counts;
}
