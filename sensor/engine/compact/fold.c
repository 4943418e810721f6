#include "sensor/engine/compact/fold.h"

#include "sensor/engine/correlate/cold.h"

/* A pause this long may end a session, so no carrier spans one that could still do so. */
#define LONGEST_PAUSE HOUR

static bool is_recent(const struct held_fact *held, nanos until) {
    return held->linked->moment >= until || held->linked->pending;
}

static void pin_with_original(const struct compaction *compaction,
                              const struct linked_fact *linked) {
    for (size_t hops = 0; linked && hops <= MAX_REPEAT_HOPS; linked = linked->merged_into, hops++)
        held_of(compaction, linked)->pinned = true;
}

/* Facts that tell of one thing leave together or not at all. */
static void pin_linked_facts(const struct compaction *compaction, nanos until) {
    EACH_FACT(held, compaction)
        held->pinned = held->stays = held->leaves_with_session = held->saved = false;
    EACH_FACT(held, compaction) {
        const struct linked_fact *linked = held->linked;
        bool recent = is_recent(held, until);
        if (recent)
            pin_with_original(compaction, linked);
        if (linked->command)
            held_of(compaction, linked->command)->unique = true;
        if (linked->joined)
            held_of(compaction, linked->joined)->unique = held->unique = true;
        if (linked->joined && recent)
            pin_with_original(compaction, linked->joined);
        held->pinned |= is_recent(original_of(compaction, held), until) ||
                        (linked->command && linked->command->moment >= until);
        if (!linked->owner || linked->owner == linked)
            continue;
        struct held_fact *owner = held_of(compaction, linked->owner);
        held->pinned |= is_recent(owner, until);
        owner->unique = true;
        if (original_of(compaction, owner) == held)
            continue;
        /* The socket is another connection's, and would count by itself without that one. */
        original_of(compaction, owner)->unique = true;
        if (recent)
            pin_with_original(compaction, linked->owner);
    }
}

bool session_is_finished(const struct compaction *compaction, const struct session *session,
                         nanos until) {
    return session->reported && session->exit && session->exit + CLOCK_SLACK < until &&
           (!compaction->evaluation->live ||
            session_complete_at(session) <= compaction->evaluation->now);
}

/* For each root and container that a remaining fact has, the earliest start of that root. */
static void claim_actor(struct table *claims, const struct held_fact *held) {
    const struct fact *actor = linked_actor(held->linked);
    bool boxed = !actor->root.pid && fact_in_container(actor);
    if (fact_has(actor, TRAIT_CONTEXT) || (!boxed && !actor->root.agent))
        return;
    uint64_t key = boxed ? key_of_container(&actor->container) : key_of_root(&actor->root);
    bool added;
    nanos *start = table_get(claims, &key, sizeof key, sizeof *start, &added);
    *start = added ? actor->root.start : MIN(*start, actor->root.start);
}

static bool is_claimed(const struct compaction *compaction, const struct table *claims,
                       const struct session *session) {
    uint64_t key = key_of_root(&session->root);
    const nanos *start = table_find(claims, &key, sizeof key);
    bool claimed = start && *start <= session->root.start + CLOCK_SLACK;
    for (size_t i = 0; i < session->container_count && !claimed; i++) {
        key = key_of_container(session->containers[i].container);
        claimed = table_find(claims, &key, sizeof key);
    }
    for (size_t i = 0; i < fact_count_of(session) && !claimed; i++)
        claimed = fact_of(compaction, session, i)->stays;
    return claimed;
}

static void keep_session(const struct compaction *compaction, struct table *claims,
                         const struct session *session) {
    for (size_t i = 0; i < fact_count_of(session); i++) {
        struct held_fact *held = fact_of(compaction, session, i);
        held->stays = true;
        claim_actor(claims, held);
    }
}

/* A finished session can leave if nothing that stays is part of it, or would open it again. */
static bool *choose_leavers(const struct compaction *compaction, nanos until) {
    bool *leaves = arena_alloc(compaction->partition->arena, compaction->session_count);
    bool again = false;
    for (size_t i = 0; i < compaction->session_count; i++)
        again |= leaves[i] = session_is_finished(compaction, compaction->sessions[i], until);
    if (!again)
        return leaves;
    struct table claims = {.arena = compaction->partition->arena};
    EACH_FACT(held, compaction)
        if ((held->stays = held->pinned || held->linked->is_chat))
            claim_actor(&claims, held);
    for (size_t i = 0; i < compaction->session_count; i++)
        if (!leaves[i])
            keep_session(compaction, &claims, compaction->sessions[i]);
    while (again) {
        again = false;
        for (size_t i = compaction->session_count; i--;) {
            if (!leaves[i] || !is_claimed(compaction, &claims, compaction->sessions[i]))
                continue;
            leaves[i] = false;
            again = true;
            keep_session(compaction, &claims, compaction->sessions[i]);
        }
    }
    return leaves;
}

static void move_finished_sessions(struct compaction *compaction, struct cold_writer *writer,
                                   nanos until) {
    struct partition *partition = compaction->partition;
    const bool *leaves = choose_leavers(compaction, until);
    size_t kept = 0;
    for (size_t i = 0; i < compaction->session_count; i++) {
        struct session *session = compaction->sessions[i];
        if (!leaves[i]) {
            compaction->sessions[kept++] = session;
            continue;
        }
        for (size_t j = 0; j < fact_count_of(session); j++)
            fact_of(compaction, session, j)->leaves_with_session = true;
        cold_add(partition, writer, ledger_note_id(session->id), PACKED_SESSION);
        partition_remove(partition, ledger_note_id(session->id));
        cold_add_key(partition, writer, key_of_root(&session->root));
        for (size_t j = 0; j < session->container_count; j++)
            cold_add_key(partition, writer, key_of_container(session->containers[j].container));
        struct cold_block *block = &writer->block;
        block->sessions_from = MIN(block->sessions_from ?: TIME_NEVER, MAX(session->start, 1));
        block->latest = MAX(block->latest, session_closes_at(session));
    }
    compaction->session_count = kept;
}

/* Puts the fact in the block as it was before this fold. */
static void save(const struct compaction *compaction, struct cold_writer *writer,
                 struct held_fact *held) {
    if (!held->saved)
        cold_add(compaction->partition, writer, held->linked->fact->id,
                 held->leaves_with_session ? PACKED_SESSION : PACKED_PLAIN);
    held->saved = true;
}

static bool can_carry(const struct compaction *compaction, const struct held_fact *carrier,
                      const struct held_fact *held) {
    const struct linked_fact *first = carrier->linked, *next = held->linked;
    return first->moment / DAY == next->moment / DAY && /* usage is totalled by day */
           (next->moment - linked_last(first) < LONGEST_PAUSE || held_is_final(compaction, held));
}

static void add_totals(struct fact *carrier, const struct linked_fact *linked) {
    const struct fact *fact = linked->fact;
    carrier->folded.count += 1 + fact->folded.count;
    carrier->folded.bytes_out += fact->net.bytes_out + fact->folded.bytes_out;
    carrier->folded.bytes_in += fact->net.bytes_in + fact->folded.bytes_in;
    carrier->folded.last = MAX(carrier->folded.last, linked_last(linked));
    carrier->folded.early |= fact->folded.early;
}

static void fold_series(struct compaction *compaction, struct cold_writer *writer, nanos until) {
    TABLE_EACH(struct series, series, &compaction->series)
        *series = (struct series){0};
    EACH_FACT(held, compaction) {
        struct series *series = held->series;
        held->stays = !held->leaves_with_session && (held->used || held->pinned);
        if (!series || !held->stays || is_recent(held, until))
            continue;
        series->length++;
        if (!series->largest ||
            held->linked->fact->net.bytes_out > series->largest->linked->fact->net.bytes_out)
            series->largest = held; /* a summary names where the most was sent */
    }
    EACH_FACT(held, compaction) {
        struct series *series = held->series;
        if (!series || !held->stays || is_recent(held, until))
            continue;
        size_t place = series->place++;
        if (place < KEPT_AT_EACH_END || series->length - place <= KEPT_AT_EACH_END ||
            held->unique || held->pinned || held == series->largest ||
            !can_carry(compaction, series->carrier, held)) {
            series->carrier = held;
            continue;
        }
        save(compaction, writer, series->carrier);
        add_totals(series->carrier->linked->fact, held->linked);
        held->stays = false;
    }
}

void fold_until(struct compaction *compaction, nanos until) {
    struct partition *partition = compaction->partition;
    struct cold_writer writer = {0};
    pin_linked_facts(compaction, until);
    move_finished_sessions(compaction, &writer, until);
    fold_series(compaction, &writer, until);
    keep_explanations(compaction);
    EACH_FACT(held, compaction) {
        if (held->stays)
            continue;
        const struct fact *fact = held->linked->fact;
        save(compaction, &writer, held);
        if (original_of(compaction, held)->stays)
            save(compaction, &writer, original_of(compaction, held));
        if (fact->kind == FACT_SOCKET || fact->kind == FACT_CONNECTION)
            cold_add_key(partition, &writer, key_of_connection(&fact->net));
    }
    nanos latest = cold_write(partition, &writer, until);
    EACH_FACT(held, compaction) {
        struct fact *fact = held->linked->fact;
        held->gone = !held->stays;
        if (held->gone)
            partition_remove(partition, fact->id);
        else if (held->saved) /* so that its session is not sealed while the block lasts */
            fact->received = MAX(fact->received, latest);
    }
    partition->repack |= writer.entries.count > 0;
}
