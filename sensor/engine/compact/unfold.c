#include "sensor/engine/compact/unfold.h"

#include "parsers/base/text.h"
#include "sensor/engine/correlate/cold.h"
#include "sensor/engine/correlate/operations.h"

#define ALL_TIME 0
/* Facts stay unfolded for at most this much longer on a host whose records come late. */
#define MAX_LATENESS_KEPT (15 * MINUTE)

/* What the pack already has, in the ways that a new fact is compared with it. */
struct known_facts {
    const struct identity **hosts;
    size_t host_count;
    const struct fact **context;
    size_t context_count;
    nanos newest;
};

static bool knows_host(const struct known_facts *known, const struct identity *host) {
    for (size_t i = known->host_count; i--;)
        if (identity_equal(known->hosts[i], host))
            return true;
    return false;
}

static struct known_facts survey_pack(struct partition *partition) {
    struct known_facts known = {0};
    TABLE_EACH(struct partition_entry, entry, &partition->entries) {
        const struct fact *fact = entry->packed;
        if (!fact || fact->kind == FACT_VOID)
            continue;
        if (!knows_host(&known, &fact->host))
            ARENA_PUSH(partition->arena, known.hosts, known.host_count, &fact->host);
        if (fact_has(fact, TRAIT_CONTEXT))
            ARENA_PUSH(partition->arena, known.context, known.context_count, fact);
        known.newest = MAX(known.newest, MIN(fact_moment(fact), partition->evaluation->now));
    }
    return known;
}

/* Whether an earlier fact already says the same of the hour before this one. */
static bool renews(const struct known_facts *known, const struct fact *fact) {
    bool coverage = fact->kind == FACT_COVERAGE;
    nanos reach =
        coverage && fact->coverage.of == COVERS_WIRE ? WIRE_COVERAGE_REACH : COVERAGE_REACH;
    for (size_t i = 0; i < known->context_count; i++) {
        const struct fact *earlier = known->context[i];
        nanos age = fact->cited.time - earlier->cited.time;
        if (earlier->kind == fact->kind && age > 0 && age <= reach &&
            identity_equal(&earlier->host, &fact->host) &&
            (coverage ? earlier->coverage.of == fact->coverage.of &&
                            text_equal(earlier->coverage.host_name, fact->coverage.host_name)
                      : text_equal(earlier->inventory.name, fact->inventory.name)))
            return true;
    }
    return false;
}

static bool is_on_connection(const struct fact *fact) {
    return fact->kind == FACT_SOCKET || fact_has(fact, TRAIT_ON_CONNECTION);
}

static nanos start_of(const struct fact *fact) {
    return MIN(fact->cited.time, fact->net.start ?: TIME_NEVER);
}

/* The earliest time at which the fact bears on others, apart from those that share a key with it.
 */
static nanos reach_of(const struct known_facts *known, const struct fact *fact) {
    nanos start = start_of(fact);
    if (fact_has(fact, TRAIT_CONTEXT))
        return renews(known, fact) ? start : start - BINDING_REACH;
    if (fact->kind == FACT_AGENT && fact->root.start && !(fact->flags & FACT_STILL_RUNNING))
        start = MAX(MIN(fact->root.start, start), start - BINDING_REACH);
    if ((fact->flags & FACT_FROM_SERVER) && fact->net.client.port)
        start -= CONNECTION_REACH;
    if (fact->kind == FACT_LOOP)
        start = MIN(start, fact->loop.start);
    return start - LINK_REACH;
}

/* Whether only the totals of a connection or a loop have changed. */
static bool has_only_grown(const struct partition *partition, const struct fact *before,
                           const struct fact *after) {
    struct fact grown = *before;
    grown.until = MAX(before->until, after->until);
    grown.net.bytes_out = after->net.bytes_out;
    grown.net.bytes_in = after->net.bytes_in;
    if (before->kind == FACT_LOOP && after->kind == FACT_LOOP) {
        grown.loop = after->loop;
        grown.loop.start = before->loop.start;
        grown.loop.likely_agent = before->loop.likely_agent;
    }
    struct buffer *scratch = partition->evaluation->scratch;
    return fact_digest(&grown, scratch) == fact_digest(after, scratch);
}

/* Where a socket and a connection are further apart than this, neither is the other's. */
static nanos earliest_partner(const struct partition *partition, const struct fact *fact) {
    return start_of(fact) - (fact->flags & FACT_LISTED
                                 ? DAY
                                 : partition->evaluation->policy->config->limits.max_skew);
}

struct unfolding {
    struct known_facts known;
    nanos from;
    struct cold_search search;
    const struct fact **on_connections; /* the arrivals that may have an older partner */
    size_t on_connection_count;
};

static void seek_relatives(struct partition *partition, struct unfolding *unfolding,
                           const struct fact *fact) {
    struct cold_search *search = &unfolding->search;
    if (fact->root.pid)
        cold_seek(partition, search, key_of_root(&fact->root), fact->root.start - CLOCK_SLACK);
    else if (fact_in_container(fact))
        cold_seek(partition, search, key_of_container(&fact->container), ALL_TIME);
    if (!is_on_connection(fact) || !(fact->net.client.port || (fact->flags & FACT_LISTED)))
        return;
    cold_seek(partition, search, key_of_connection(&fact->net), earliest_partner(partition, fact));
    if (fact->net.client.port)
        ARENA_PUSH(partition->arena, unfolding->on_connections, unfolding->on_connection_count,
                   fact);
    else
        unfolding->from =
            MIN(unfolding->from,
                start_of(fact) - partition->evaluation->policy->config->limits.max_skew);
}

static void consider(struct partition *partition, struct unfolding *unfolding,
                     const struct partition_entry *entry) {
    const struct fact *fact = entry->fact, *before = entry->packed;
    nanos from = TIME_NEVER;
    if (before && has_only_grown(partition, before, fact)) {
        if (fact->until > before->until)
            unfolding->from = MIN(unfolding->from, MAX(before->until, fact_moment(before)));
        return;
    }
    if (before && before->kind != FACT_VOID) {
        from = reach_of(&unfolding->known, before);
        seek_relatives(partition, unfolding, before);
    }
    /* A withdrawal has no time, and a new spelling of the host may join or split its facts. */
    if (fact->kind == FACT_VOID ? !before : !knows_host(&unfolding->known, &fact->host)) {
        from = ALL_TIME;
    } else if (fact->kind != FACT_VOID) {
        from = MIN(from, reach_of(&unfolding->known, fact));
        seek_relatives(partition, unfolding, fact);
        nanos lateness = unfolding->known.newest - fact_moment(fact);
        if (lateness <= MAX_LATENESS_KEPT)
            partition->pack.lateness = MAX(partition->pack.lateness, lateness);
    }
    unfolding->from = MIN(unfolding->from, from);
}

struct partners {
    nanos earliest, from;
    bool listing, has_socket;
};

/* An older fact on the same connection may change owner, and with it what is folded into it. A
 * further listing of a known socket changes nothing. */
static nanos reach_through_partners(struct partition *partition,
                                    const struct unfolding *unfolding) {
    struct table connections = {.arena = partition->arena};
    for (size_t i = 0; i < unfolding->on_connection_count; i++) {
        const struct fact *fact = unfolding->on_connections[i];
        uint64_t key = key_of_connection(&fact->net);
        bool added;
        struct partners *partners =
            table_get(&connections, &key, sizeof key, sizeof *partners, &added);
        if (added)
            *partners = (struct partners){TIME_NEVER, TIME_NEVER, .listing = true};
        partners->earliest = MIN(partners->earliest, earliest_partner(partition, fact));
        partners->listing &= (fact->flags & FACT_LISTED) != 0;
    }
    TABLE_EACH(struct partition_entry, entry, &partition->entries) {
        const struct fact *fact = entry->fact;
        if (!connections.count || !fact || entry->arrived || !is_on_connection(fact))
            continue;
        uint64_t key = key_of_connection(&fact->net);
        struct partners *partners = table_find(&connections, &key, sizeof key);
        if (!partners || fact->cited.time < partners->earliest)
            continue;
        partners->from = MIN(partners->from, start_of(fact) - LINK_REACH);
        partners->has_socket |= fact->kind == FACT_SOCKET;
    }
    nanos from = TIME_NEVER;
    TABLE_EACH(struct partners, partners, &connections)
        if (!partners->listing || !partners->has_socket)
            from = MIN(from, partners->from);
    return from;
}

static size_t first_with_sessions(const struct pack *pack) {
    size_t first = 0;
    while (first < pack->block_count && !pack->blocks[first].sessions_from)
        first++;
    return first;
}

/* Gives each host's sessions of about that time the blind spot `state-evicted`. */
static void note_loss(struct partition *partition, nanos time) {
    struct known_facts noted = {0};
    TABLE_EACH(struct partition_entry, entry, &partition->entries) {
        if (!entry->fact || !fact_has(entry->fact, TRAIT_OF_HOST) ||
            knows_host(&noted, &entry->fact->host))
            continue;
        const struct identity *host = &entry->fact->host;
        ARENA_PUSH(partition->arena, noted.hosts, noted.host_count, host);
        uint64_t id =
            hash_text(hash_text(hash_text(COVERS_EVICTION, host->tool), host->name), host->id);
        partition_add(partition, &(struct fact){.id = hash_number(id, (uint64_t)(time / HOUR)),
                                                .kind = FACT_COVERAGE,
                                                .cited.time = time,
                                                .received = partition->evaluation->now,
                                                .host = *host,
                                                .coverage.of = COVERS_EVICTION});
    }
}

static enum store_status undo_folds(struct partition *partition) {
    struct unfolding unfolding = {.known = survey_pack(partition), .from = TIME_NEVER};
    TABLE_EACH(struct partition_entry, entry, &partition->entries)
        if (entry->arrived)
            consider(partition, &unfolding, entry);
    size_t first = cold_find(partition, &unfolding.search);
    if (partition->pack.policy_digest != partition->evaluation->policy_digest)
        first = MIN(first, first_with_sessions(&partition->pack));
    enum store_status status = cold_restore(partition, first);
    nanos from = MIN(unfolding.from, reach_through_partners(partition, &unfolding));
    status = status ?: cold_restore(partition, cold_first_after(partition, from));
    if (from < partition->pack.lost_until)
        note_loss(partition, partition->pack.lost_until);
    return status;
}

enum store_status unfold_host(struct partition *partition) {
    const struct evaluation *evaluation = partition->evaluation;
    enum store_status status = partition->pack.block_count ? undo_folds(partition) : STORE_OK;
    status = status ?: cold_expire(partition, evaluation->last && !evaluation->live);
    partition->pack.policy_digest = evaluation->policy_digest;
    if (partition->damaged)
        note_loss(partition, evaluation->now);
    return status;
}
