/* What the steps of compaction note about each of a host's facts. */
#pragma once
#include "sensor/engine/correlate/model.h"

enum { MAX_REPEAT_HOPS = 5 };

struct series {
    size_t length, place;
    struct held_fact *carrier, *largest;
};

/* What becomes of one fact. */
struct held_fact {
    struct linked_fact *linked;
    uint64_t likeness; /* the same for facts that one fact can stand for */
    struct series *series;
    bool used;   /* by a session that is not sealed, or by the inventory */
    bool spent;  /* on a sealed session */
    bool unique; /* no other fact can stand for it */
    bool gone;
    /* Within one fold: */
    bool pinned, stays, leaves_with_session, saved;
};

struct compaction {
    struct partition *partition;
    const struct evaluation *evaluation;
    struct held_fact *facts;   /* beside the partition's */
    struct session **sessions; /* that are neither sealed nor gone */
    size_t session_count;
    struct table series;
};

#define EACH_FACT(held, compaction)                                                                \
    for (struct held_fact *held = (compaction)->facts;                                             \
         held < (compaction)->facts + (compaction)->partition->count; held++)                      \
        if (held->linked && !held->gone)

static inline struct held_fact *held_of(const struct compaction *compaction,
                                        const struct linked_fact *linked) {
    return &compaction->facts[linked->fact - compaction->partition->facts];
}

/* A session's evidence, then its supports. */
static inline size_t fact_count_of(const struct session *session) {
    return session->evidence_count + session->support_count;
}

static inline struct held_fact *fact_of(const struct compaction *compaction,
                                        const struct session *session, size_t index) {
    return held_of(compaction, index < session->evidence_count
                                   ? session->evidence[index].linked
                                   : session->supports[index - session->evidence_count]);
}

/* The fact that counts for this one, which may be itself. */
static inline struct held_fact *original_of(const struct compaction *compaction,
                                            const struct held_fact *held) {
    const struct linked_fact *linked = held->linked;
    for (size_t hops = 0; linked->merged_into && hops < MAX_REPEAT_HOPS; hops++)
        linked = linked->merged_into;
    return held_of(compaction, linked);
}

static inline bool held_is_final(const struct compaction *compaction,
                                 const struct held_fact *held) {
    return fact_is_final(held->linked->fact, compaction->evaluation->horizon);
}

/* A fact that stays keeps the facts that explain it. */
void keep_explanations(const struct compaction *compaction);
