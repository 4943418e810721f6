#include "sensor/engine/correlate/router.h"

#include "parsers/base/text.h"
#include "sensor/base/hash.h"
#include "sensor/base/table.h"
#include "sensor/engine/correlate/bindings.h"
#include "sensor/engine/correlate/cold.h"

/* Once an address has this many more than it keeps, the older wire facts go to a cold block. */
enum { RECENT_KEPT = 6, COLD_BATCH = 16, LARGEST_BLOCK = 256 };
/* A long connection that was revised this recently will probably be revised again. */
#define STILL_ACTIVE (5 * MINUTE)
/* Time for the process that reads the host's feeds to say who owns a new connection. */
#define OWNER_GRACE (300 * MILLISECOND)

static uint64_t note_id(const struct fact *fact) {
    return hash_number(NOTE_ROUTE, fact->id);
}

static void attribute(const struct bindings *bindings, const struct evaluation *evaluation,
                      const struct route_note *note, struct fact *copy) {
    /* A long connection outlives the bindings that placed it. */
    if (note && note->partition && copy->cited.time < evaluation->horizon) {
        copy->host = note->host;
        copy->tie = note->tie;
        copy->tie_cited = note->tie_cited;
        copy->flags |= note->flags;
    } else {
        bindings_attribute(bindings, evaluation, copy);
    }
}

/* That an address sends traffic matters only to a host that has a name. */
static bool is_wanted(const struct fact *copy) {
    return copy->kind != FACT_VOID &&
           !(copy->kind == FACT_COVERAGE && copy->coverage.of == COVERS_WIRE && !copy->tie);
}

static void forward(struct partition *partition, const struct evaluation *evaluation,
                    const struct route_note *note, struct fact copy) {
    char name[PARTITION_SIZE];
    const char *target = is_wanted(&copy) ? host_partition(&copy.host, name) : NULL;
    const char *before = note ? note->partition : NULL;
    uint64_t digest = fact_digest(&copy, evaluation->scratch);
    if ((!target && !before) || (note && note->digest == digest))
        return;
    /* The note's revision is that of the last copy, which the next must exceed. */
    copy.revision = MAX(note ? note->revision + 1 : 0, (uint64_t)evaluation->now / 1000);
    copy.received = evaluation->now;
    bool moved = !text_equal(before, target);
    if (before && moved) {
        struct fact withdrawal = {.id = copy.id,
                                  .revision = copy.revision,
                                  .kind = FACT_VOID,
                                  .received = evaluation->now,
                                  .withdrawal.moved_to = target};
        partition_put(partition, before, &withdrawal,
                      evaluation->now + (evaluation->live ? OWNER_GRACE : 0), false);
    }
    bool has_owner = copy.kind == FACT_CONNECTION || copy.kind == FACT_STATEMENT;
    bool announce = (has_owner && moved) || copy.kind == FACT_LOOP;
    if (target)
        partition_put(partition, target, &copy,
                      evaluation->now + (announce && evaluation->live ? OWNER_GRACE : 0), announce);
    struct route_note renewed = {.id = note_id(&copy),
                                 .revision = copy.revision,
                                 .flags = copy.flags & (FACT_SHARED_ADDRESS | FACT_CONTESTED),
                                 .host = copy.host,
                                 .partition = target,
                                 .tie = copy.tie,
                                 .tie_cited = copy.tie_cited,
                                 .digest = digest};
    partition_put_route(partition, &renewed);
}

static bool is_for_one_connection(const struct fact *fact) {
    return fact->kind == FACT_BINDING && ip_is_known(fact->net.server.ip);
}

/* Whether the binding only confirms the one before it, and so changes nothing that lies earlier. */
static bool confirms(const struct partition *partition, const struct fact *binding) {
    const struct fact *latest = NULL;
    TABLE_EACH(struct partition_entry, entry, &partition->entries) {
        const struct fact *other = entry->fact;
        if (other && other != binding && other->kind == FACT_BINDING &&
            !is_for_one_connection(other) && other->cited.time <= binding->cited.time &&
            (!latest || other->cited.time > latest->cited.time))
            latest = other;
    }
    return latest && binding->tie != TIE_DHCP && latest->tie != TIE_DHCP &&
           (binding->tie == TIE_MATCHED) == (latest->tie == TIE_MATCHED) &&
           !(latest->flags & FACT_FAILED) && identity_equal(&latest->host, &binding->host) &&
           binding->cited.time - latest->cited.time <= BINDING_REACH;
}

/* The time from which a new or changed binding may move wire facts. */
static nanos reach_of_binding(const struct partition *partition,
                              const struct partition_entry *entry) {
    const struct fact *fact = entry->fact, *before = entry->packed;
    if (!before || before->kind != FACT_BINDING)
        return fact->cited.time - (confirms(partition, fact) ? 0 : BINDING_REACH);
    struct fact extended = *before;
    extended.until = MAX(before->until, fact->until);
    struct buffer *scratch = partition->evaluation->scratch;
    if (fact_digest(&extended, scratch) == fact_digest(fact, scratch))
        return fact->until > before->until ? before->until : TIME_NEVER;
    return MIN(before->cited.time, fact->cited.time ?: TIME_NEVER) - BINDING_REACH;
}

/* Brings back the wire facts that were revised, or that a binding may move. */
static enum store_status restore_affected(struct partition *partition) {
    struct cold_search search = {0};
    nanos from = TIME_NEVER;
    TABLE_EACH(struct partition_entry, entry, &partition->entries) {
        if (!entry->arrived || !partition->pack.block_count)
            continue;
        const struct fact *fact = entry->fact;
        const struct fact *binding = fact->kind == FACT_VOID ? entry->packed : fact;
        if (binding && binding->kind == FACT_BINDING && !is_for_one_connection(binding)) {
            from = MIN(from, reach_of_binding(partition, entry));
        } else if (!partition_find(partition, note_id(fact))) {
            nanos skew = partition->evaluation->policy->config->limits.max_skew;
            nanos start = fact->flags & FACT_LISTED ? 0 : fact_start(fact);
            cold_seek(partition, &search, fact->id, 0);
            cold_seek(partition, &search, key_of_connection(&fact->net), start - skew);
        }
    }
    size_t first = MIN(cold_find(partition, &search), cold_first_after(partition, from));
    return cold_restore(partition, first) ?: cold_expire(partition, false);
}

/* Returns whether its address is shared. */
static bool route(struct partition *partition, const struct bindings *bindings,
                  const struct route_note *note, const struct fact *fact) {
    const struct evaluation *evaluation = partition->evaluation;
    struct fact copy = *fact;
    if (copy.kind != FACT_VOID)
        attribute(bindings, evaluation, note, &copy);
    forward(partition, evaluation, note, copy);
    nanos arrived = MAX(fact->received, fact_moment(fact));
    if (evaluation->live) /* so that a wrong clock cannot keep it */
        arrived = MIN(arrived, fact->received + DAY);
    if (arrived < evaluation->horizon) {
        partition_remove(partition, fact->id);
        partition_remove(partition, note_id(fact));
    } else {
        partition_wake_when_final(partition, arrived);
    }
    return copy.flags & FACT_SHARED_ADDRESS;
}

static bool may_go_cold(const struct partition *partition, const struct fact *fact) {
    nanos now = partition->evaluation->now;
    return (fact->kind != FACT_BINDING || is_for_one_connection(fact)) &&
           partition_find(partition, fact->id) && fact_moment(fact) <= now + DAY &&
           !(fact->until && fact->received > now - STILL_ACTIVE);
}

static void move_to_block(struct partition *partition, struct cold_writer *writer,
                          const struct fact *fact, bool shared) {
    cold_add(partition, writer, fact->id, PACKED_PLAIN);
    cold_add(partition, writer, note_id(fact), PACKED_PLAIN);
    cold_add_key(partition, writer, fact->id);
    if (shared || fact->kind == FACT_BINDING)
        cold_add_key(partition, writer, key_of_connection(&fact->net));
    (fact->kind == FACT_BINDING ? partition_archive : partition_remove)(partition, fact->id);
    partition_remove(partition, note_id(fact));
}

/* The binding of one connection leaves after the wire facts that it places, so that it is back
 * whenever they are. */
static void move_bindings(struct partition *partition, struct cold_writer *writer, size_t end) {
    struct table needed = {.arena = partition->arena};
    for (size_t i = 0; i < partition->count; i++) {
        const struct fact *fact = &partition->facts[i];
        uint64_t key = key_of_connection(&fact->net);
        if (fact->kind != FACT_BINDING && partition_find(partition, fact->id))
            table_get(&needed, &key, sizeof key, 0, NULL);
    }
    for (size_t i = 0; i < end; i++) {
        const struct fact *fact = &partition->facts[i];
        uint64_t key = key_of_connection(&fact->net);
        if (fact->kind == FACT_BINDING && may_go_cold(partition, fact) &&
            !table_find(&needed, &key, sizeof key))
            move_to_block(partition, writer, fact, true);
    }
}

static void move_old_facts(struct partition *partition, const bool *shared) {
    size_t left = 0;
    for (size_t i = 0; i < partition->count; i++)
        left += partition->facts[i].kind != FACT_BINDING &&
                may_go_cold(partition, &partition->facts[i]);
    for (size_t i = 0; left >= RECENT_KEPT + COLD_BATCH;) {
        struct cold_writer writer = {0};
        nanos until = 0;
        size_t end = left - MIN(left - RECENT_KEPT, MIN(MAX(left / 2, COLD_BATCH), LARGEST_BLOCK));
        for (; left > end; i++) {
            const struct fact *fact = &partition->facts[i];
            if (fact->kind == FACT_BINDING || !may_go_cold(partition, fact))
                continue;
            move_to_block(partition, &writer, fact, shared[i]);
            until = fact_moment(fact) + 1;
            left--;
        }
        if (left < RECENT_KEPT + COLD_BATCH)
            move_bindings(partition, &writer, i);
        cold_write(partition, &writer, until);
    }
}

enum store_status router_route(struct partition *partition) {
    enum store_status status = restore_affected(partition);
    if (status != STORE_OK)
        return status;
    partition_sort(partition);
    struct bindings bindings = bindings_of(partition);
    bool *shared = arena_alloc(partition->arena, partition->count);
    for (size_t i = 0; i < partition->count; i++) {
        const struct fact *fact = &partition->facts[i];
        uint64_t id = note_id(fact);
        if (fact->kind != FACT_BINDING)
            shared[i] =
                route(partition, &bindings, table_find(&partition->routes, &id, sizeof id), fact);
    }
    bindings_expire(&bindings, partition);
    move_old_facts(partition, shared);
    return STORE_OK;
}
