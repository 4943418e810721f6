#include "sensor/engine/compact/prune.h"

static void note_session_facts(struct compaction *compaction, const struct host_model *host) {
    for (size_t i = 0; i < host->session_count; i++)
        for (size_t j = 0; host->sessions[i]->sealed && j < fact_count_of(host->sessions[i]); j++)
            fact_of(compaction, host->sessions[i], j)->spent = true;
    for (size_t i = 0; i < host->session_count; i++) {
        struct session *session = host->sessions[i];
        if (session->sealed)
            continue;
        ARENA_PUSH(compaction->partition->arena, compaction->sessions, compaction->session_count,
                   session);
        /* A script that is not yet an agent shares its traffic with the agentless session. Once
         * that is sealed the traffic must go, or the next evaluation would build it again. */
        for (size_t j = 0; j < fact_count_of(session); j++) {
            struct held_fact *held = fact_of(compaction, session, j);
            held->used |= !held->spent || session->reported || j >= session->evidence_count;
        }
    }
}

/* Coverage stays while an unsealed session may ask about it, and the inventory for the lookback. */
static void note_context_facts(const struct compaction *compaction, const struct host_model *host) {
    const struct evaluation *evaluation = compaction->evaluation;
    const struct pack *pack = &compaction->partition->pack;
    nanos earliest = evaluation->horizon,
          stale = evaluation->live ? evaluation->now - lookback_of(evaluation) : 0;
    for (size_t i = 0; i < host->session_count; i++) {
        const struct session *session = host->sessions[i];
        if (!session->sealed)
            earliest = MIN(earliest, MAX(session->start, session->last - lookback_of(evaluation)));
    }
    for (size_t i = 0; i < pack->block_count; i++)
        earliest = MIN(earliest, pack->blocks[i].sessions_from ?: TIME_NEVER);
    for (size_t i = 0; i < host->fact_count; i++) {
        const struct linked_fact *linked = &host->facts[i];
        struct held_fact *held = held_of(compaction, linked);
        if (linked->fact->kind == FACT_COVERAGE) {
            held->spent = true;
            held->used = held->unique = linked->moment >= earliest - COVERAGE_REACH;
        } else if (linked->fact->kind == FACT_INVENTORY || linked->is_chat) {
            held->used |= MAX(linked_last(linked), linked->fact->received) >= stale;
        }
    }
}

static void remove_final(struct compaction *compaction) {
    const struct evaluation *evaluation = compaction->evaluation;
    struct partition *partition = compaction->partition;
    for (const struct fact *fact = partition->facts; fact < partition->facts + partition->count;
         fact++)
        if (fact->kind == FACT_VOID)
            partition_expire_at(partition, fact->id, fact->received);
    EACH_FACT(held, compaction)
        held->stays = held->used || (!held->spent && !held_is_final(compaction, held));
    keep_explanations(compaction);
    /* A repeat must not outlast its original, or it would count by itself. */
    EACH_FACT(held, compaction) {
        const struct held_fact *original = original_of(compaction, held);
        if (original == held)
            continue;
        if (original->linked->fact->kind != FACT_SOCKET && !original->stays &&
            held->linked->owner != held->linked)
            held->stays = false;
        if (original->stays && !held_is_final(compaction, original))
            held->stays = true;
    }
    EACH_FACT(held, compaction) {
        const struct fact *fact = held->linked->fact;
        bool from_the_future = held->linked->moment > evaluation->now + DAY;
        bool expired = from_the_future && evaluation->live &&
                       fact->received < evaluation->now - lookback_of(evaluation);
        held->gone = expired || !held->stays;
        if (held->gone)
            (held->spent && !expired ? partition_archive : partition_remove)(partition, fact->id);
        else if (!fact_has(fact, TRAIT_CONTEXT) && !from_the_future &&
                 !held_is_final(compaction, held))
            partition_wake_when_final(partition, MAX(held->linked->moment, fact->received));
        else
            partition_wake(partition, evaluation->now + DAY);
    }
}

void prune_facts(struct compaction *compaction, const struct host_models *hosts) {
    for (size_t i = 0; i < hosts->count; i++) {
        note_session_facts(compaction, &hosts->items[i]);
        note_context_facts(compaction, &hosts->items[i]);
    }
    remove_final(compaction);
}
