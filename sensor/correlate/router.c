#include "sensor/correlate/router.h"

#include "parsers/base/text.h"
#include "sensor/base/hash.h"
#include "sensor/base/table.h"
#include "sensor/correlate/bindings.h"

/* The most that an address keeps for a late binding to move. */
enum { MAX_UNSETTLED = 4096 };
/* Time for the process that reads the host's feeds to say who owns a new connection. */
#define OWNER_GRACE (300 * MILLISECOND)

static uint64_t note_id(const struct fact *fact) {
    return hash_number(FACT_ROUTED, fact->id);
}

static void attribute(const struct bindings *bindings, const struct occasion *occasion,
                      const struct fact *note, struct fact *copy) {
    /* A long connection outlives the bindings that placed it. */
    if (note && note->object && copy->cited.time < occasion->horizon) {
        copy->host = note->host;
        copy->tie = note->tie;
        copy->tie_cited = note->tie_cited;
        copy->flags |= note->flags;
    } else {
        bindings_attribute(bindings, occasion, copy);
    }
}

/* That an address sends traffic matters only to a host that has a name. */
static bool is_wanted(const struct fact *copy) {
    return copy->kind != FACT_VOID &&
           !(copy->kind == FACT_COVERAGE && copy->coverage == COVERS_WIRE && !copy->tie);
}

static void forward(struct partition *partition, const struct occasion *occasion,
                    const struct fact *note, struct fact copy) {
    char name[PARTITION_SIZE];
    const char *target = is_wanted(&copy) ? host_partition(&copy.host, name) : NULL;
    const char *before = note ? note->object : NULL;
    uint64_t digest = fact_digest(&copy, occasion->scratch);
    if ((!target && !before) || (note && note->digest == digest))
        return;
    /* The note's revision is that of the last copy, which the next must exceed. */
    copy.revision = MAX(note ? note->revision + 1 : 0, (uint64_t)occasion->now / 1000);
    copy.received = occasion->now;
    bool moved = !text_equal(before, target);
    if (before && moved) {
        struct fact withdrawal = {.id = copy.id,
                                  .revision = copy.revision,
                                  .kind = FACT_VOID,
                                  .received = occasion->now,
                                  .object = target};
        partition_put(partition, before, &withdrawal,
                      occasion->now + (occasion->live ? OWNER_GRACE : 0), false);
    }
    bool has_owner = copy.kind == FACT_CONNECTION || copy.kind == FACT_STATEMENT;
    bool announce = (has_owner && moved) || copy.kind == FACT_LOOP;
    if (target)
        partition_put(partition, target, &copy,
                      occasion->now + (announce && occasion->live ? OWNER_GRACE : 0), announce);
    struct fact renewed = {.id = note_id(&copy),
                           .revision = copy.revision,
                           .kind = FACT_ROUTED,
                           .flags = copy.flags & (FACT_SHARED_ADDRESS | FACT_CONTESTED),
                           .host = copy.host,
                           .object = target,
                           .tie = copy.tie,
                           .tie_cited = copy.tie_cited,
                           .digest = digest};
    partition_put(partition, partition->change.partition, &renewed, TIME_NEVER, false);
}

void router_route(struct partition *partition, const struct occasion *occasion) {
    struct bindings bindings = bindings_of(partition);
    struct table notes = {0};
    size_t waiting = 0;
    for (size_t i = 0; i < partition->count; i++) {
        struct fact *fact = &partition->facts[i];
        if (fact->kind == FACT_ROUTED)
            *(struct fact **)table_get(&notes, &fact->id, sizeof fact->id, sizeof(void *), NULL) =
                fact;
        else
            waiting += fact->kind != FACT_BINDING;
    }
    for (size_t i = 0; i < partition->count; i++) {
        const struct fact *fact = &partition->facts[i];
        if (fact->kind == FACT_ROUTED || fact->kind == FACT_BINDING)
            continue;
        uint64_t id = note_id(fact);
        struct fact **slot = table_find(&notes, &id, sizeof id), *note = slot ? *slot : NULL;
        struct fact copy = *fact;
        if (copy.kind != FACT_VOID)
            attribute(&bindings, occasion, note, &copy);
        forward(partition, occasion, note, copy);
        nanos arrived = MAX(fact->received, fact_moment(fact));
        if (occasion->live) /* so that a wrong clock cannot keep it */
            arrived = MIN(arrived, fact->received + DAY);
        if (arrived < occasion->horizon || waiting-- > MAX_UNSETTLED) {
            partition_remove(partition, fact->id);
            partition_remove(partition, id);
        } else {
            partition_wake_lazily(partition, occasion, settles_at(occasion, arrived));
        }
    }
    table_free(&notes);
    bindings_expire(&bindings, occasion, partition);
}
