/* What nearly every record shows in passing: the host's address, what its feed can see, and what it
 * has installed. One fact stands for a stretch of time, so ordinary records cost the store nothing.
 */
#include "sensor/base/hash.h"
#include "sensor/processes/state.h"

enum { CHANGES_PER_PERIOD = 4, BYTES_PER_CLAIMANT = 1024 };

struct claimant {
    uint64_t host;
    nanos period;
    unsigned changes;
};

static bool is_repeat(nanos reported, nanos time, nanos period) {
    return reported && time >= reported && time / period == reported / period;
}

static void put_earliest(struct tracker *tracker, const char *partition, struct fact *fact,
                         const struct source *source, enum audience audience) {
    if (!fact_queue_is_earliest(tracker->queue, fact->id, fact->cited.time))
        return;
    fact->host = source->identity;
    fact->tool = source->identity.tool;
    fact_queue_put_earliest(tracker->queue, partition, fact, audience);
}

static void cover(struct tracker *tracker, struct source *source, enum coverage coverage,
                  const char *name, struct citation cited) {
    if (is_repeat(source->covered[coverage], cited.time, COVERAGE_PERIOD))
        return;
    source->covered[coverage] = cited.time;
    struct fact fact = {
        .kind = FACT_COVERAGE, .coverage = coverage, .cited = cited, .object = name};
    fact.id = hash_number(hash_text(hash_number(source->hash, coverage), name),
                          (uint64_t)(cited.time / COVERAGE_PERIOD));
    put_earliest(tracker, source->group->partition, &fact, source, FOR_PARTITION);
}

void context_cover(struct tracker *tracker, struct source *source, enum coverage coverage,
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

void context_stock(struct tracker *tracker, struct source *source, const char *name,
                   const char *user, uint32_t flags, struct citation cited) {
    struct fact fact = {
        .kind = FACT_RUNTIME, .flags = flags, .cited = cited, .object = name, .process.user = user};
    fact.id = hash_text(hash_text(hash_number(source->hash, fact.kind), name), user);
    fact.id = hash_number(fact.id, (uint64_t)(cited.time / DAY));
    put_earliest(tracker, source->group->partition, &fact, source, FOR_PARTITION);
}

/* Whether the address has just passed to this host from another, which is worth a fact at once. */
static bool changes_hands(struct tracker *tracker, const struct host *host, struct ip address,
                          nanos time) {
    if (tracker->claimants.count > tracker->max_bytes / BYTES_PER_CLAIMANT)
        table_remove(&tracker->claimants, table_oldest(&tracker->claimants));
    bool added;
    struct claimant *claimant =
        table_get(&tracker->claimants, &address, sizeof address, sizeof *claimant, &added);
    bool changed = !added && claimant->host != host->serial;
    claimant->host = host->serial;
    if (claimant->period != time / BINDING_PERIOD)
        *claimant = (struct claimant){host->serial, time / BINDING_PERIOD, 0};
    return changed && claimant->changes++ < CHANGES_PER_PERIOD;
}

void context_claim(struct tracker *tracker, struct source *source, struct ip address,
                   enum tie_method tie, struct citation cited) {
    if (!ip_is_known(address) || ip_is_loopback(address) || ip_is_link_local(address) ||
        ip_is_multicast(address))
        return;
    bool changed = changes_hands(tracker, source->host, address, cited.time);
    if (!changed && ip_equal(address, source->bound_address) &&
        is_repeat(source->bound, cited.time, MINUTE))
        return;
    source->bound = cited.time;
    source->bound_address = address;
    if (rules_is_bridge_address(tracker->policy->rules, address))
        return;
    const struct config *config = tracker->policy->config;
    const struct declared_host *declared = config_host(config, address);
    enum host_role role = declared ? declared->role : ROLE_PLAIN;
    source->host->middleman |= role == ROLE_RESOLVER || role == ROLE_PROXY;

    nanos period = changed ? SECOND : role == ROLE_POOL ? MINUTE : BINDING_PERIOD;
    struct fact fact = {.kind = FACT_BINDING, .cited = cited, .net.client.ip = address, .tie = tie};
    fact.id = hash_number(hash_bytes(source->hash, &address, sizeof address),
                          (uint64_t)(cited.time / period));
    char partition[PARTITION_SIZE];
    put_earliest(tracker, address_partition(config->site, address, partition), &fact, source,
                 FOR_EVERY_PROCESS);
}
