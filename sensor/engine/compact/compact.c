#include "sensor/engine/compact/compact.h"

#include "sensor/engine/compact/fold.h"
#include "sensor/engine/compact/prune.h"
#include "sensor/engine/compact/series.h"
#include "sensor/engine/compact/unfold.h"

enum {
    FOLD_BATCH = 24,   /* facts that make a fold worth its cost */
    SESSION_BATCH = 4, /* and finished sessions */
    LARGEST_BLOCK = 1024,
    MAX_UNFOLDED = 1024, /* the most that stay only because they are recent */
};
/* Records that are later than this undo a fold. */
#define USUAL_LATENESS (30 * SECOND)

/* The number of facts before `time`. */
static size_t count_before(const struct partition *partition, nanos time) {
    size_t count = partition->count;
    while (count && fact_moment(&partition->facts[count - 1]) >= time)
        count--;
    return count;
}

/* Records that are read after a delay are recent by their own clock, not by the engine's. */
static nanos recent_from(const struct partition *partition) {
    const struct pack *pack = &partition->pack;
    nanos now = partition->evaluation->now;
    size_t count = count_before(partition, now + 1);
    if (!count)
        return 0;
    const struct fact *newest = &partition->facts[count - 1];
    nanos from = MIN(fact_moment(newest) + MAX(now - newest->received, 0), now) - LINK_REACH -
                 MAX(USUAL_LATENESS, pack->lateness);
    if (count > MAX_UNFOLDED)
        from = MAX(from, fact_moment(&partition->facts[count - MAX_UNFOLDED]));
    return MAX(from, pack->block_count ? pack->blocks[pack->block_count - 1].until : 0);
}

static bool is_worth_folding(const struct compaction *compaction, nanos until) {
    const struct partition *partition = compaction->partition;
    size_t finished = 0;
    for (size_t i = 0; i < compaction->session_count; i++)
        finished += session_is_finished(compaction, compaction->sessions[i], until);
    return partition->repack || finished >= SESSION_BATCH ||
           count_before(partition, until) >=
               count_before(partition, partition->pack.folded_until) + FOLD_BATCH;
}

/* A backlog goes into blocks that double in size towards the past, so that what a late fact undoes
 * is in proportion to its lateness. */
static void fold_backlog(struct compaction *compaction, nanos until) {
    struct partition *partition = compaction->partition;
    const struct pack *pack = &partition->pack;
    size_t first =
        count_before(partition, pack->block_count ? pack->blocks[pack->block_count - 1].until : 0);
    nanos *cuts = NULL;
    size_t count = 0, end = count_before(partition, until);
    ARENA_PUSH(partition->arena, cuts, count, until);
    for (size_t size = 2 * (size_t)FOLD_BATCH; end > first + 2 * size;
         size = MIN(2 * size, LARGEST_BLOCK)) {
        end -= size;
        ARENA_PUSH(partition->arena, cuts, count, fact_moment(&partition->facts[end]));
    }
    sort_into_series(compaction);
    while (count--)
        fold_until(compaction, cuts[count]);
}

void compact_host(struct partition *partition, const struct host_models *hosts) {
    struct compaction compaction = {
        .partition = partition,
        .evaluation = partition->evaluation,
        .series.arena = partition->arena,
        .facts = arena_alloc(partition->arena, partition->count * sizeof *compaction.facts)};
    for (size_t i = 0; i < hosts->count; i++) {
        const struct host_model *host = &hosts->items[i];
        for (size_t j = 0; j < host->fact_count; j++)
            held_of(&compaction, &host->facts[j])->linked = &host->facts[j];
    }
    prune_facts(&compaction, hosts);
    nanos until = recent_from(partition);
    partition->repack |= partition->arrivals >= FOLD_BATCH;
    if (!is_worth_folding(&compaction, until))
        return;
    fold_backlog(&compaction, until);
    partition->pack.folded_until = until;
    partition->pack.lateness -= partition->pack.lateness / 8;
}
