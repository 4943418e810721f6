#include "sensor/endpoint/processes/context.h"

#include "sensor/base/hash.h"
#include "sensor/endpoint/processes/hosts.h"
#include "sensor/facts/addresses.h"

enum { CHANGES_PER_PERIOD = 4, BYTES_PER_CLAIMANT = 1024 };

struct claimant_key {
    struct ip address;
    uint64_t site;
};

struct claimant {
    uint64_t host, group;
    nanos period;
    unsigned changes;
};

static bool is_repeat(nanos reported, nanos time, nanos period) {
    return reported && time >= reported && time / period == reported / period;
}

static void put_earliest(struct tracker *tracker, struct fact *fact, const struct source *source) {
    if (!fact_queue_is_earliest(tracker->queue, fact->id, fact->cited.time))
        return;
    fact->host = source->identity;
    fact->tool = source->identity.tool;
    char partition[PARTITION_SIZE];
    if (fact->kind == FACT_BINDING)
        fact_queue_put_earliest(
            tracker->queue,
            address_partition(source_site(tracker, source), fact->net.client.ip, partition), fact,
            FOR_EVERY_PROCESS);
    else
        fact_queue_put_earliest(tracker->queue, source->group->partition, fact, FOR_PARTITION);
}

static void cover(struct tracker *tracker, struct source *source, enum feed_coverage coverage,
                  const char *name, struct citation cited) {
    if (is_repeat(source->covered[coverage], cited.time, COVERAGE_PERIOD))
        return;
    source->covered[coverage] = cited.time;
    struct fact fact = {.kind = FACT_COVERAGE, .cited = cited, .coverage = {coverage, name}};
    fact.id = hash_number(hash_text(hash_number(source->hash, coverage), name),
                          (uint64_t)(cited.time / COVERAGE_PERIOD));
    put_earliest(tracker, &fact, source);
}

void context_cover(struct tracker *tracker, struct source *source, enum feed_coverage coverage,
                   struct citation cited) {
    cover(tracker, source, coverage, NULL, cited);
}

void context_name(struct tracker *tracker, struct source *source, const char *name,
                  struct citation cited) {
    uint64_t hash = source->identity.id ? hash_text(0, name) : 0;
    if (hash != source->name_hash)
        source->covered[COVERS_HOST] = 0;
    source->name_hash = hash;
    cover(tracker, source, COVERS_HOST, source->identity.id ? name : NULL, cited);
}

void context_inventory(struct tracker *tracker, struct source *source, enum inventory_kind kind,
                       const char *name, const char *user, uint32_t flags, struct citation cited) {
    struct fact fact = {.kind = FACT_INVENTORY,
                        .flags = flags,
                        .cited = cited,
                        .inventory = {name, kind},
                        .process.user = user};
    fact.id = hash_text(hash_text(hash_number(source->hash + kind, fact.kind), name), user);
    fact.id = hash_number(fact.id, (uint64_t)(cited.time / DAY));
    put_earliest(tracker, &fact, source);
}

/* Whether the address has just passed to this host from another, which is worth a fact at once. */
static bool changes_hands(struct tracker *tracker, const struct source *source, struct ip address,
                          nanos time) {
    const struct host *host = source->host;
    struct claimant_key key = {address, hash_text(0, source_site(tracker, source))};
    if (tracker->claimants.count > tracker->max_bytes / BYTES_PER_CLAIMANT)
        table_remove(&tracker->claimants, table_oldest(&tracker->claimants));
    bool added;
    struct claimant *claimant =
        table_get(&tracker->claimants, &key, sizeof key, sizeof *claimant, &added);
    bool changed = !added && claimant->host != host->serial;
    if (claimant->period != time / BINDING_PERIOD)
        *claimant = (struct claimant){.period = time / BINDING_PERIOD};
    claimant->host = host->serial;
    claimant->group = source->group->hash;
    return changed && claimant->changes++ < CHANGES_PER_PERIOD;
}

uint64_t context_group_at(const struct tracker *tracker, struct ip address) {
    struct claimant_key key = {address, hash_text(0, tracker->policy->config->site)};
    const struct claimant *claimant = table_find(&tracker->claimants, &key, sizeof key);
    return claimant ? claimant->group : 0;
}

static bool is_middleman_address(const struct config *config, struct ip address) {
    return ip_is_known(address) && is_middleman(config_host(config, address));
}

void context_note_role(const struct tracker *tracker, struct host *host,
                       const struct event *event) {
    const struct config *config = tracker->policy->config;
    if (!config->host_count)
        return;
    bool holds = is_middleman_address(config, socket_host_address(event));
    for (size_t i = 0; i < event->host.address_count; i++)
        holds |= is_middleman_address(config, event->host.addresses[i]);
    nanos time = event->time;
    if (holds && time > host->middleman.last) {
        /* A host with several addresses may report them one by one. */
        if (!host->middleman.last || (host->middleman.end && time > host->middleman.end + MINUTE))
            host->middleman.first = time;
        host->middleman.last = time;
        host->middleman.end = 0;
    } else if (!holds && event->host.address_count && host->middleman.last &&
               time > host->middleman.last + MINUTE) {
        host->middleman.end = MIN(host->middleman.end ?: time, time);
    }
}

bool context_is_middleman(const struct host *host, nanos time) {
    return host->middleman.declared ||
           (host->middleman.last && time >= host->middleman.first - BINDING_REACH &&
            time < (host->middleman.end ?: host->middleman.last + DAY));
}

void context_claim(struct tracker *tracker, struct source *source, struct ip address,
                   enum tie_method tie, struct citation cited) {
    if (!ip_is_known(address) || ip_is_loopback(address) || ip_is_link_local(address) ||
        ip_is_multicast(address))
        return;
    bool changed = changes_hands(tracker, source, address, cited.time);
    if (!changed && ip_equal(address, source->bound_address) &&
        is_repeat(source->bound, cited.time, MINUTE))
        return;
    source->bound = cited.time;
    source->bound_address = address;
    if (rules_is_bridge_address(tracker->policy->rules, address))
        return;
    const struct declared_host *declared = config_host(tracker->policy->config, address);
    bool pooled = declared && declared->role == ROLE_POOL;
    nanos period = changed ? SECOND : pooled ? MINUTE : BINDING_PERIOD;
    struct fact fact = {.kind = FACT_BINDING, .cited = cited, .net.client.ip = address, .tie = tie};
    fact.id = hash_number(hash_bytes(source->hash, &address, sizeof address),
                          (uint64_t)(cited.time / period));
    put_earliest(tracker, &fact, source);
}
