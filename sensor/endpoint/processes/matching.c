/* Evidence is counted in bits. A host that calls every 20 s comes within `error` of a given moment
 * by chance with the odds error / 10 s, so a match that close is worth log2(10 s / error). */
#include "sensor/endpoint/processes/matching.h"

#include <stdlib.h>

#include "parsers/base/memory.h"
#include "sensor/base/hash.h"
#include "sensor/base/list.h"
#include "sensor/endpoint/processes/citations.h"
#include "sensor/endpoint/processes/hosts.h"
#include "sensor/facts/matching.h"

#define CHANCE_SPAN (10 * SECOND)
#define FINEST_ERROR (20 * MILLISECOND)
#define MAX_JITTER (300 * MILLISECOND)
#define LEAD_IN (10 * MINUTE)

enum {
    BITS_NEEDED = 12,
    BITS_PER_DOUBLING = 3, /* more are needed as the number of callers at that moment grows */
    BITS_CERTAIN = 60,
    BITS_FOR_AGENT = 6,
    COST_OF_MISSED_CONNECTION = 6,
    COST_OF_STRAY_SOCKET = 3,
    CONNECTIONS_COMPARED = 16,
    MAX_FAULTS = 8, /* in a row, which end a comparison */
    LEAD_IN_STRAYS = 3,
    MISSES_THAT_REFUTE = 3,
    MAX_STEPS = 2048,
    CROWD = 256,
};

/* A socket of a host, or a connection from an address. */
struct call {
    struct call *older, *newer; /* of its caller, by time */
    struct call *next_in_slot;
    struct caller *caller;
    struct citation cited;
    uint64_t server;
    uint16_t client_port;
    bool by_agent, certain;
};

/* The calls to one server within one MATCH_OFFSET of time. */
struct slot {
    struct call *calls;
    size_t count;
    nanos heard;
};

struct slot_key {
    uint64_t server;
    nanos index;
};

/* Each sensor's view of an address is kept apart, since two sites may use the same one. */
struct address_key {
    struct ip ip;
    uint64_t sensor;
};

/* What is known of one host's hold on one address, in one BINDING_PERIOD. */
struct claim {
    uint64_t id;
    struct source *source;
    struct address_key address;
    const char *site;
    struct citation first;
    nanos last;
    uint32_t strength, hits;
    bool refuted;
};

struct comparison {
    int bits;
    unsigned hits;
    const struct call *first; /* the socket that began the latest unbroken run of matches */
};

static uint64_t server_key(struct endpoint server) {
    return hash_bytes(server.port, &server.ip, sizeof server.ip);
}

static size_t matcher_bytes(const struct matcher *matcher) {
    return matcher->call_count * (sizeof(struct call) + ALLOCATION_OVERHEAD) +
           (matcher->slots.count + matcher->undecided.count) *
               (sizeof(struct slot) + ENTRY_OVERHEAD) +
           matcher->addresses.count * (sizeof(struct caller) + ENTRY_OVERHEAD) +
           matcher->claims.count * (sizeof(struct claim) + ENTRY_OVERHEAD);
}

static void remove_slot(struct matcher *matcher, struct slot *slot) {
    for (struct call *call = slot->calls, *next; call; call = next) {
        next = call->next_in_slot;
        struct caller *caller = call->caller;
        if (caller)
            LIST_UNLINK(caller, call);
        if (caller && !caller->source && !caller->newest && !caller->claim_id)
            table_remove(&matcher->addresses, caller);
        matcher->call_count--;
        free(call);
    }
    table_remove(&matcher->slots, slot);
}

static void trim(struct tracker *tracker) {
    struct matcher *matcher = &tracker->matcher;
    while (matcher_bytes(matcher) > tracker->max_bytes / 3 && matcher->slots.count)
        remove_slot(matcher, table_oldest(&matcher->slots));
    size_t bytes = matcher_bytes(matcher);
    tracker->bytes += bytes - matcher->bytes;
    matcher->bytes = bytes;
}

static struct claim *latest_claim(const struct matcher *matcher, const struct caller *caller) {
    return table_find(&matcher->claims, &caller->claim_id, sizeof caller->claim_id);
}

static struct slot *slot_near(const struct matcher *matcher, const struct call *call, int step) {
    struct slot_key key = {call->server, call->cited.time / MATCH_OFFSET + step};
    return table_find(&matcher->slots, &key, sizeof key);
}

static void reconsider(struct matcher *matcher, const struct call *call) {
    for (int step = -1; step <= 1; step++) {
        struct slot_key key = {call->server, call->cited.time / MATCH_OFFSET + step};
        if (call->caller->source ? !step : slot_near(matcher, call, step) != NULL)
            table_get(&matcher->undecided, &key, sizeof key, 0, NULL);
    }
}

static void add_call(struct tracker *tracker, struct call given) {
    struct matcher *matcher = &tracker->matcher;
    struct caller *caller = given.caller;
    struct call *older = caller->newest;
    for (size_t steps = 0; older && older->cited.time > given.cited.time; older = older->older)
        if (++steps > MAX_STEPS)
            return;
    for (const struct call *same = older; same && same->cited.time == given.cited.time;
         same = same->older)
        if (same->server == given.server &&
            (caller->source || same->client_port == given.client_port))
            return;
    struct call *call = memcpy(must_alloc(sizeof *call), &given, sizeof *call);
    call->older = older;
    call->newer = older ? older->newer : caller->oldest;
    *(call->older ? &call->older->newer : &caller->oldest) = call;
    *(call->newer ? &call->newer->older : &caller->newest) = call;

    struct slot_key key = {call->server, call->cited.time / MATCH_OFFSET};
    struct slot *slot = table_get(&matcher->slots, &key, sizeof key, sizeof *slot, NULL);
    call->next_in_slot = slot->calls;
    *slot = (struct slot){call, slot->count + 1, MAX(call->cited.time, tracker->queue->now)};
    matcher->call_count++;
    reconsider(matcher, call);
    /* A late record adds to the evidence for the calls after it. */
    const struct call *later = call->newer;
    for (size_t i = 0; later && i < CONNECTIONS_COMPARED; later = later->newer, i++)
        reconsider(matcher, later);
}

void matching_add_socket(struct tracker *tracker, struct source *source, struct endpoint server,
                         struct citation cited, bool by_agent) {
    if (server.port == DNS_PORT)
        return;
    source->caller.source = source;
    add_call(tracker, (struct call){.caller = &source->caller,
                                    .cited = cited,
                                    .server = server_key(server),
                                    .by_agent = by_agent});
    trim(tracker);
}

/* Comparisons. */

/* Some feeds give whole seconds, so the call was made at some time in the next one. */
static bool is_coarse(const struct call *socket) {
    const struct call *other = socket->older ?: socket;
    return socket->cited.time % SECOND == 0 && other->cited.time % SECOND == 0;
}

static int log2_of(int64_t number) {
    return number > 1 ? 63 - __builtin_clzll((uint64_t)number) : 0;
}

/* `gap` is the time to the next match: calls in a burst say little more than one of them does. */
static int bits_of(nanos error, nanos gap, bool coarse) {
    return MAX(log2_of(MIN(gap, CHANCE_SPAN) * 4 / 3 / MAX(error, coarse ? SECOND : FINEST_ERROR)),
               1);
}

/* The nearest call to `server` within `slack` of `time`. `*from` moves back as far as is safe for
 * a search at an earlier time. */
static const struct call *find_call(const struct call **from, uint64_t server, nanos time,
                                    nanos slack, size_t *steps) {
    while (*from && (*from)->cited.time > time + slack && ++*steps < MAX_STEPS)
        *from = (*from)->older;
    const struct call *best = NULL;
    for (const struct call *each = *from;
         each && each->cited.time >= time - slack && ++*steps < MAX_STEPS; each = each->older)
        if (each->server == server &&
            (!best || time_apart(each->cited.time, time) < time_apart(best->cited.time, time)))
            best = each;
    return best;
}

/* The host's sockets to the servers of `connections` that the address does not account for. */
static int count_strays(const struct call *socket, const struct call *const *connections,
                        size_t count, nanos offset, nanos slack) {
    nanos start = connections[count - 1]->cited.time - offset - slack;
    int strays = 0, earlier = 0;
    size_t steps = 0;
    for (const struct call *each = socket->older; each && each->cited.time >= start - LEAD_IN &&
                                                  earlier < LEAD_IN_STRAYS && ++steps < MAX_STEPS;
         each = each->older) {
        bool known_server = false, matched = false;
        for (size_t i = 0; i < count; i++) {
            known_server |= connections[i]->server == each->server;
            matched |= connections[i]->server == each->server &&
                       time_apart(connections[i]->cited.time - offset, each->cited.time) <= slack;
        }
        strays += known_server && !matched;
        earlier += known_server && each->cited.time < start;
    }
    return strays;
}

/* Supposes that the socket made the connection, and tests that on the calls before them. */
static struct comparison compare(const struct call *socket, const struct call *connection) {
    bool coarse = is_coarse(socket), unbroken = true;
    nanos offset = connection->cited.time - socket->cited.time;
    nanos slack = coarse ? SECOND + FINEST_ERROR : MAX_JITTER, last_hit = connection->cited.time;
    nanos feed_start = socket->caller->source->first_seen + offset - slack;
    struct comparison result = {bits_of(time_apart(offset, 0), CHANCE_SPAN, coarse), 1, socket};
    bool by_agent = socket->by_agent;
    const struct call *compared[CONNECTIONS_COMPARED] = {connection}, *from = socket;
    size_t count = 1, steps = 0, faults = 0;
    for (const struct call *each = connection->older;
         each && count < CONNECTIONS_COMPARED && faults < MAX_FAULTS &&
         each->cited.time >= MAX(connection->cited.time - BINDING_REACH, feed_start);
         each = each->older) {
        compared[count++] = each;
        nanos expected = each->cited.time - offset;
        const struct call *match = find_call(&from, each->server, expected, slack, &steps);
        faults = match ? 0 : faults + 1;
        unbroken &= match != NULL;
        if (!match) {
            result.bits -= COST_OF_MISSED_CONNECTION;
        } else if (match != socket) {
            result.bits += bits_of(time_apart(match->cited.time, expected),
                                   last_hit - each->cited.time, coarse);
            result.hits++;
            last_hit = each->cited.time;
            by_agent |= match->by_agent;
            if (unbroken &&
                match->cited.time / BINDING_PERIOD == socket->cited.time / BINDING_PERIOD)
                result.first = match;
        }
    }
    result.bits += by_agent ? BITS_FOR_AGENT : 0;
    if (result.bits > 0)
        result.bits -= COST_OF_STRAY_SOCKET * count_strays(socket, compared, count, offset, slack);
    return result;
}

/* Claims. */

static void put_claim(struct tracker *tracker, const struct claim *claim, enum audience audience) {
    const struct source *source = claim->source;
    struct fact fact = {.id = claim->id,
                        .kind = FACT_BINDING,
                        .flags = claim->refuted ? FACT_FAILED : 0,
                        .cited = claim->first,
                        .until = (claim->last / MINUTE + 1) * MINUTE,
                        .tool = source->identity.tool,
                        .host = source->identity,
                        .net.client.ip = claim->address.ip,
                        .tie = TIE_MATCHED,
                        .binding.strength = claim->strength};
    char partition[PARTITION_SIZE];
    address_partition(claim->site ?: source_site(tracker, source), claim->address.ip, partition);
    fact_queue_put(tracker->queue, partition, &fact, audience);
}

static void make_claim(struct tracker *tracker, struct call *socket, struct caller *address,
                       struct comparison comparison) {
    struct matcher *matcher = &tracker->matcher;
    struct source *source = socket->caller->source;
    const struct address_key *key = table_key(address);
    uint64_t id = hash_bytes(hash_number(source->hash, TIE_MATCHED), &key->ip, sizeof key->ip);
    id = hash_number(id, (uint64_t)(socket->cited.time / BINDING_PERIOD));
    bool added;
    struct claim *claim = table_get(&matcher->claims, &id, sizeof id, sizeof *claim, &added);
    struct claim before = *claim;
    *claim = (struct claim){
        .id = id,
        .source = source,
        .address = *key,
        .site = address->site,
        .first = added || comparison.first->cited.time < before.first.time ? comparison.first->cited
                                                                           : before.first,
        .last = MAX(before.last, socket->cited.time),
        .strength = MAX(before.strength, (uint32_t)MIN(comparison.bits, BITS_CERTAIN)),
        .hits = MAX(before.hits, comparison.hits),
        .refuted = before.refuted && socket->cited.time <= before.last};
    if (before.refuted && claim->refuted && claim->hits == before.hits)
        claim->strength = before.strength;
    if (claim->first.time != before.first.time || claim->last / MINUTE != before.last / MINUTE ||
        claim->strength != before.strength || claim->refuted != before.refuted)
        put_claim(tracker, claim, added ? FOR_EVERY_PROCESS : FOR_PARTITION);
    socket->certain = comparison.bits >= BITS_CERTAIN;
    struct caller *parties[] = {address, &source->caller};
    for (size_t i = 0; i < COUNT(parties); i++) {
        const struct claim *latest = latest_claim(matcher, parties[i]);
        if (!latest || latest->last <= claim->last)
            parties[i]->claim_id = id;
    }
}

/* Ends a claim once the address's connections have stopped matching. Where no more matched than
 * failed to, it was a coincidence from the start. */
static void check_claim(struct tracker *tracker, const struct caller *address) {
    struct claim *claim = latest_claim(&tracker->matcher, address);
    if (!claim || claim->refuted)
        return;
    nanos reported = MAX(claim->source->host->latest,
                         tracker->queue->now - tracker->policy->config->limits.max_lateness);
    const struct call *from = claim->source->caller.newest;
    size_t misses = 0, steps = 0;
    for (const struct call *each = address->newest;
         each && misses < MISSES_THAT_REFUTE && each->cited.time > claim->last + MATCH_OFFSET;
         each = each->older) {
        if (++steps > MAX_STEPS ||
            find_call(&from, each->server, each->cited.time, MATCH_OFFSET, &steps))
            return;
        misses += each->cited.time + MATCH_OFFSET < reported;
    }
    if (misses < MIN(claim->hits + 1, MISSES_THAT_REFUTE) || steps >= MAX_STEPS)
        return;
    claim->refuted = true;
    claim->strength = claim->hits < MISSES_THAT_REFUTE ? 0 : claim->strength;
    put_claim(tracker, claim, FOR_PARTITION);
}

/* Where the address stands in for its host, the id is "SITE/ADDRESS", or none for "default". */
static const char *site_of_stand_in(struct tracker *tracker, const struct identity *host) {
    const char *slash = host->id ? strrchr(host->id, '/') : NULL;
    return tracker_intern(
        tracker,
        slash ? arena_text(&tracker->scratch, host->id, (size_t)(slash - host->id)) : "default");
}

void matching_add_connection(struct tracker *tracker, const struct fact *connection) {
    struct matcher *matcher = &tracker->matcher;
    struct citation cited = {connection->net.start ?: connection->cited.time, NULL, 0};
    bool reported = (connection->tie == TIE_FEED || connection->tie == TIE_SOCKET) &&
                    time_apart(connection->tie_cited.time, cited.time) <= 2 * BINDING_PERIOD;
    if (reported || connection->tie == TIE_CONFIG || (connection->flags & FACT_SHARED_ADDRESS))
        return;
    struct address_key key = {connection->net.client.ip, hash_text(0, connection->sensor)};
    struct caller *address =
        table_get(&matcher->addresses, &key, sizeof key, sizeof *address, NULL);
    if (connection->tie == TIE_NONE)
        address->site = site_of_stand_in(tracker, &connection->host);
    add_call(tracker, (struct call){.caller = address,
                                    .cited = cited,
                                    .server = server_key(connection->net.server),
                                    .client_port = connection->net.client.port});
    table_get(&matcher->active, &key, sizeof key, 0, NULL);
    trim(tracker);
}

/* Nearly every socket only confirms the address that its host already has. */
static bool confirm(struct tracker *tracker, struct call *socket) {
    struct matcher *matcher = &tracker->matcher;
    const struct claim *claim = latest_claim(matcher, socket->caller);
    struct caller *address =
        claim ? table_find(&matcher->addresses, &claim->address, sizeof claim->address) : NULL;
    const struct call *from = address ? address->newest : NULL;
    size_t steps = 0;
    const struct call *connection =
        find_call(&from, socket->server, socket->cited.time, MATCH_OFFSET, &steps);
    struct comparison comparison =
        connection ? compare(socket, connection) : (struct comparison){0};
    if (comparison.bits >= BITS_CERTAIN)
        make_claim(tracker, socket, address, comparison);
    return comparison.bits >= BITS_CERTAIN;
}

static bool same_address(const struct caller *a, const struct caller *b) {
    return a && b &&
           ip_equal(((const struct address_key *)table_key(a))->ip,
                    ((const struct address_key *)table_key(b))->ip);
}

static void search(struct tracker *tracker, struct call *socket) {
    struct matcher *matcher = &tracker->matcher;
    struct comparison best = {0};
    struct caller *winner = NULL;
    int runner_up = 0, hosts = 0, addresses = 0;
    uint64_t visit = ++matcher->visits;
    for (int step = -1; step <= 1; step++) {
        const struct slot *slot = slot_near(matcher, socket, step);
        for (const struct call *call = slot ? slot->calls : NULL; call; call = call->next_in_slot) {
            struct caller *caller = call->caller;
            if (!caller || time_apart(call->cited.time, socket->cited.time) > MATCH_OFFSET)
                continue;
            *(caller->source ? &hosts : &addresses) += caller->visit != visit;
            caller->visit = visit;
            struct comparison comparison =
                caller->source ? (struct comparison){0} : compare(socket, call);
            if (comparison.bits > 0 && !same_address(caller, winner))
                runner_up = MAX(runner_up, MIN(comparison.bits, best.bits));
            if (comparison.bits > best.bits) {
                best = comparison;
                winner = caller;
            }
        }
    }
    if (best.bits >= BITS_NEEDED + BITS_PER_DOUBLING * log2_of(MAX(hosts, addresses)) &&
        best.bits >= runner_up + MATCH_MARGIN)
        make_claim(tracker, socket, winner, best);
}

/* In a crowd a search is costly, so each host gets one a minute, once the slot is complete. */
static bool decide_slot(struct tracker *tracker, const struct slot *slot) {
    bool crowded = slot->count > CROWD;
    nanos age = tracker->queue->now - slot->calls->cited.time;
    if (crowded && age >= 0 && age < 3 * MATCH_OFFSET)
        return false;
    for (struct call *call = slot->calls; call; call = call->next_in_slot) {
        struct caller *host = call->caller;
        if (!host || !host->source || call->certain || confirm(tracker, call) ||
            (crowded && time_apart(host->searched, call->cited.time) < MINUTE))
            continue;
        host->searched = call->cited.time;
        search(tracker, call);
    }
    return true;
}

void matching_decide(struct tracker *tracker) {
    struct matcher *matcher = &tracker->matcher;
    TABLE_EACH(void, entry, &matcher->undecided) {
        const struct slot *slot =
            table_find(&matcher->slots, table_key(entry), sizeof(struct slot_key));
        if (!slot || decide_slot(tracker, slot))
            table_remove(&matcher->undecided, entry);
    }
    TABLE_EACH(void, entry, &matcher->active) {
        const struct caller *address =
            table_find(&matcher->addresses, table_key(entry), sizeof(struct address_key));
        if (address)
            check_claim(tracker, address);
        table_remove(&matcher->active, entry);
    }
    while (matcher->claims.count > tracker->max_bytes / (4 * BYTES_PER_ENTRY))
        table_remove(&matcher->claims, table_oldest(&matcher->claims));
    trim(tracker);
}

/* Its calls stay in their slots until those expire. */
void matching_forget(struct tracker *tracker, struct source *source) {
    for (struct call *call = source->caller.oldest; call; call = call->newer)
        call->caller = NULL;
    if (!source->caller.claim_id)
        return;
    TABLE_EACH(struct claim, claim, &tracker->matcher.claims)
        if (claim->source == source)
            table_remove(&tracker->matcher.claims, claim);
}

void matching_expire(struct tracker *tracker, nanos horizon) {
    struct matcher *matcher = &tracker->matcher;
    TABLE_EACH(struct slot, slot, &matcher->slots)
        if (slot->heard < horizon)
            remove_slot(matcher, slot);
    TABLE_EACH(struct claim, claim, &matcher->claims)
        if (claim->last < horizon - DAY)
            table_remove(&matcher->claims, claim);
    TABLE_EACH(struct caller, address, &matcher->addresses)
        if (!address->newest && !latest_claim(matcher, address))
            table_remove(&matcher->addresses, address);
    trim(tracker);
}

void matching_keep_citations(struct tracker *tracker) {
    TABLE_EACH(struct slot, slot, &tracker->matcher.slots)
        for (const struct call *call = slot->calls; call; call = call->next_in_slot)
            citation_keep(tracker, call->cited);
    TABLE_EACH(struct claim, claim, &tracker->matcher.claims)
        citation_keep(tracker, claim->first);
}

void matching_free(struct tracker *tracker) {
    struct matcher *matcher = &tracker->matcher;
    matching_expire(tracker, INT64_MAX);
    struct table *tables[] = {&matcher->slots, &matcher->undecided, &matcher->addresses,
                              &matcher->active, &matcher->claims};
    for (size_t i = 0; i < COUNT(tables); i++)
        table_free(tables[i]);
}
