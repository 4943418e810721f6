#include "sensor/engine/correlate/bindings.h"

#include <strings.h>

#include "parsers/base/text.h"
#include "sensor/facts/matching.h"

#define FEED_LIFE DAY
#define POOL_LIFE (15 * MINUTE)
#define CONTEST_WINDOW (2 * HOUR)
enum { RETURNS_IN_A_CONTEST = 2, CLAIMS_COMPARED = 64 };

static bool has_holder(const struct fact *binding) {
    return binding->host.name || binding->host.id;
}

static bool same_holder(const struct fact *left, const struct fact *right) {
    const struct identity *a = &left->host, *b = &right->host;
    if (a->id && text_equal(a->id, b->id))
        return true;
    if (!a->name || !b->name)
        return false;
    size_t length = short_name_length(a->name);
    return length == short_name_length(b->name) && strncasecmp(a->name, b->name, length) == 0 &&
           !identities_conflict(a, b);
}

static bool overlap(const struct fact *a, const struct fact *b) {
    return a->cited.time <= b->until && b->cited.time <= a->until;
}

/* A claim made by matching gives way to a host that reports the address itself, and to one that
 * matches clearly better at the same time. Where neither of two is better, nobody holds it. */
static const struct fact *weigh_claim(const struct fact *const *claims, size_t count, size_t index,
                                      struct arena *arena) {
    const struct fact *claim = claims[index];
    if (claim->tie != TIE_MATCHED)
        return claim;
    size_t i = index;
    while (i && claims[i - 1]->cited.time >= claim->cited.time - 2 * BINDING_PERIOD)
        i--;
    bool tied = false;
    for (; i < count && claims[i]->cited.time <= claim->until; i++) {
        const struct fact *rival = claims[i];
        if (rival->tie == TIE_DHCP || same_holder(rival, claim))
            continue;
        if (rival->tie != TIE_MATCHED) {
            if (rival->cited.time >= claim->cited.time)
                return NULL;
        } else if (overlap(rival, claim)) {
            if (rival->binding.strength >= claim->binding.strength + MATCH_MARGIN)
                return NULL;
            tied |= rival->binding.strength + MATCH_MARGIN > claim->binding.strength;
        }
    }
    if (!claim->binding.strength || !tied)
        return claim->binding.strength ? claim : NULL;
    struct fact *nobody = arena_copy(arena, claim, sizeof *claim);
    nobody->host = (struct identity){0};
    return nobody;
}

struct bindings bindings_of(const struct partition *partition) {
    struct arena *arena = partition->arena;
    /* Any process may route any site's address. */
    const char *site = partition->change.partition + strlen(ADDRESS_PARTITION),
               *end = strrchr(site, '/');
    struct bindings found = {.site = arena_text(arena, site, end ? (size_t)(end - site) : 0)};
    const struct fact **claims = NULL;
    size_t count = 0;
    for (size_t i = 0; i < partition->count; i++) {
        const struct fact *fact = &partition->facts[i];
        if (fact->kind == FACT_BINDING && ip_is_known(fact->net.server.ip))
            ARENA_PUSH(arena, found.of_connections, found.connection_count, fact);
        else if (fact->kind == FACT_BINDING)
            ARENA_PUSH(arena, claims, count, fact);
    }
    for (size_t i = 0; i < count; i++) {
        const struct fact *upheld = weigh_claim(claims, count, i, arena);
        if (upheld)
            ARENA_PUSH(arena, found.items, found.count, upheld);
        else
            ARENA_PUSH(arena, found.rejected, found.rejected_count, claims[i]);
    }
    return found;
}

static nanos end_of(const struct bindings *bindings, size_t index, bool pool) {
    const struct fact *binding = bindings->items[index];
    nanos time = binding->cited.time;
    if (binding->tie == TIE_DHCP)
        return pool ? MIN(binding->until, time + POOL_LIFE) : binding->until;
    if (binding->tie == TIE_MATCHED)
        return binding->until + (binding->flags & FACT_FAILED ? 0 : pool ? POOL_LIFE : FEED_LIFE);
    if (pool)
        return time + POOL_LIFE;
    /* Where a feed keeps confirming it, the fact stands for the rest of its period too. */
    const struct fact *before = index ? bindings->items[index - 1] : NULL;
    bool steady =
        before && time - before->cited.time <= 2 * BINDING_PERIOD && same_holder(before, binding);
    return time + FEED_LIFE + (steady ? BINDING_PERIOD : 0);
}

/* The number of bindings at or before `time`. */
static size_t count_until(const struct bindings *bindings, nanos time) {
    size_t low = 0, high = bindings->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (bindings->items[middle]->cited.time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A feed says more about the holder than a lease does, and anyone can claim a name in a lease. */
static const struct fact *confirmed_by_feed(const struct bindings *bindings, size_t lease,
                                            nanos time, bool pool) {
    const struct fact *const *items = bindings->items;
    for (size_t i = lease; i-- && same_holder(items[i], items[lease]);)
        if (items[i]->tie != TIE_DHCP)
            return time < end_of(bindings, i, pool) ? items[i] : NULL;
    for (size_t i = lease + 1;
         !pool && i < bindings->count && same_holder(items[i], items[lease]) &&
         items[i]->cited.time <= time + BINDING_REACH;
         i++)
        if (items[i]->tie != TIE_DHCP)
            return items[i];
    return NULL;
}

static const struct fact *holder_at(const struct bindings *bindings, nanos time, bool pool) {
    size_t after = count_until(bindings, time);
    /* The first connection that matched may be a little before its socket by the feed's clock. */
    if (after < bindings->count && bindings->items[after]->tie == TIE_MATCHED &&
        bindings->items[after]->cited.time <= time + MATCH_OFFSET)
        after++;
    if (after && has_holder(bindings->items[after - 1])) {
        const struct fact *newest = bindings->items[after - 1];
        const struct fact *feed =
            newest->tie == TIE_DHCP ? confirmed_by_feed(bindings, after - 1, time, pool) : NULL;
        if (feed || time < end_of(bindings, after - 1, pool))
            return feed ?: newest;
    }
    if (pool || after == bindings->count)
        return NULL;
    const struct fact *next = bindings->items[after];
    if (next->cited.time > time + BINDING_REACH || !has_holder(next))
        return NULL;
    return (next->tie == TIE_DHCP ? confirmed_by_feed(bindings, after, time, pool) : NULL) ?: next;
}

/* An address that passes from host to host is not contested; one that keeps going back is. */
static bool is_contested(const struct bindings *bindings, nanos time) {
    const struct fact *turns[CLAIMS_COMPARED];
    size_t count = 0, returns = 0, end = count_until(bindings, time + BINDING_REACH);
    for (size_t i = count_until(bindings, time - CONTEST_WINDOW); i < end && count < COUNT(turns);
         i++) {
        const struct fact *claim = bindings->items[i];
        if (claim->tie == TIE_DHCP || !has_holder(claim) ||
            (count && same_holder(turns[count - 1], claim)))
            continue;
        for (size_t j = 0; j < count; j++)
            if (same_holder(turns[j], claim)) {
                returns++;
                break;
            }
        turns[count++] = claim;
    }
    return returns >= RETURNS_IN_A_CONTEST;
}

static const struct fact *owner_of_connection(const struct bindings *bindings,
                                              const struct fact *fact, nanos skew) {
    const struct fact *best = NULL;
    nanos start = fact_start(fact);
    for (size_t i = 0; i < bindings->connection_count; i++) {
        const struct fact *each = bindings->of_connections[i];
        nanos apart = time_apart(each->cited.time, start);
        bool in_time = apart <= skew || ((each->flags & FACT_LISTED) && each->cited.time > start);
        if (each->net.client.port == fact->net.client.port && in_time &&
            each->net.server.port == fact->net.server.port &&
            ip_equal(each->net.server.ip, fact->net.server.ip) &&
            (!best || apart < time_apart(best->cited.time, start)))
            best = each;
    }
    return best;
}

static struct identity stand_in(const struct evaluation *evaluation, const char *site,
                                struct ip address) {
    char text[IP_TEXT_SIZE];
    const char *name = arena_strdup(evaluation->arena, ip_format(address, text));
    bool plain = text_equal(site, "default");
    return (struct identity){
        .name = name, .id = plain ? NULL : arena_printf(evaluation->arena, "%s/%s", site, name)};
}

void bindings_attribute(const struct bindings *bindings, const struct evaluation *evaluation,
                        struct fact *fact) {
    const struct config *config = evaluation->policy->config;
    const struct declared_host *declared = config_host(config, fact->net.client.ip);
    enum host_role role = declared ? declared->role : ROLE_PLAIN;
    const char *declared_name = declared && role != ROLE_POOL ? declared->name : NULL;
    nanos time = fact->cited.time;
    bool contested = !declared_name && role == ROLE_PLAIN && is_contested(bindings, time);
    const struct fact *binding = NULL;
    if (role == ROLE_NAT || contested) {
        binding = owner_of_connection(bindings, fact, config->limits.max_skew);
        if (!binding)
            fact->flags |= FACT_SHARED_ADDRESS | (contested ? FACT_CONTESTED : 0);
    } else if (!declared_name) {
        binding = holder_at(bindings, time, role == ROLE_POOL);
    }
    if (binding) {
        fact->host = binding->host;
        fact->tie = binding->tie;
        fact->tie_cited = binding->cited;
    } else if (declared_name) {
        fact->host = (struct identity){.tool = "config", .name = declared_name};
        fact->tie = TIE_CONFIG;
    } else {
        fact->host = stand_in(evaluation, bindings->site, fact->net.client.ip);
    }
}

static void expire_when_final(const struct fact *const *bindings, size_t count,
                              struct partition *partition) {
    for (size_t i = 0; i < count; i++) {
        if (fact_is_final(bindings[i], partition->evaluation->horizon))
            partition_archive(partition, bindings[i]->id);
        else
            partition_wake_when_final(partition, bindings[i]->received);
    }
}

void bindings_expire(const struct bindings *bindings, struct partition *partition) {
    const struct evaluation *evaluation = partition->evaluation;
    nanos horizon = evaluation->horizon - CONTEST_WINDOW;
    /* The last three before the horizon stay: a lease, its feed's claim, and the one before. */
    size_t past = count_until(bindings, horizon), superseded = past > 3 ? past - 3 : 0;
    for (size_t i = 0; i < bindings->count; i++) {
        const struct fact *binding = bindings->items[i];
        nanos end = MAX(end_of(bindings, i, false), binding->received);
        if (evaluation->live && binding->cited.time > evaluation->now + DAY) /* a wrong clock */
            end = binding->received + DAY;
        if ((i < superseded && binding->received < evaluation->horizon) ||
            end < evaluation->horizon)
            partition_archive(partition, binding->id);
        else
            partition_wake_when_final(partition, end);
    }
    expire_when_final(bindings->of_connections, bindings->connection_count, partition);
    expire_when_final(bindings->rejected, bindings->rejected_count, partition);
}
