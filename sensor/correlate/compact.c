/* Keeps a host's facts few. Once settled, a fact that no session needs goes, and in a run of like
 * facts the middle ones are folded into the one before them, which keeps their count and bytes. */
#include "sensor/base/table.h"
#include "sensor/correlate/model.h"

enum { KEPT_AT_EACH_END = 5, PATHS_KEPT = 50, MAX_UNSETTLED = 4096 };

struct run {
    size_t length, place;
    struct clue *carrier;
    bool carrier_changed;
};

struct compaction {
    struct partition *partition;
    const struct occasion *occasion;
    struct host_model *host;
    nanos horizon;
    bool forced; /* the host has too many facts to wait until they settle */
};

static void keep_whole(struct clue *clue) {
    clue->needed = true;
    clue->irreplaceable = true;
}

/* Folding never crosses an alert, so each alert still shows the counts of its time. */
static void weigh_marks(const struct compaction *compaction, const struct session *session) {
    struct table paths = {0};
    size_t alert = 0;
    uint64_t identity = hash_text(0, session->id);
    for (size_t i = 0; i < session->mark_count; i++) {
        struct clue *clue = session->marks[i].clue;
        const struct fact *fact = clue->fact;
        while (alert < session->alert_count && session->alerts[alert].mark_count <= i)
            alert++;
        /* Kept for a script that may yet be an agent, it would bring a final session back. */
        if (clue->spent && !session->reported)
            continue;
        clue->needed = true;
        clue->likeness += hash_number(identity, alert << 8 | session->marks[i].signal);
        bool new_path = false;
        if ((fact->flags & FACT_ON_FILE) && fact->object &&
            (paths.count < PATHS_KEPT ||
             (fact->signal == SIGNAL_INSTRUCTIONS && paths.count < 2 * (size_t)PATHS_KEPT)))
            table_get(&paths, fact->object, strlen(fact->object), 0, &new_path);
        if (new_path ||
            (!compaction->forced && (fact->kind == FACT_LOOP || fact->kind == FACT_CONTAINER)))
            keep_whole(clue);
    }
    for (size_t i = 0; i < session->support_count; i++) {
        session->supports[i]->needed = true;
        session->supports[i]->likeness += identity;
    }
    table_free(&paths);
}

static void weigh_sessions(const struct compaction *compaction) {
    const struct host_model *host = compaction->host;
    for (size_t i = 0; i < host->session_count; i++) {
        const struct session *session = host->sessions[i];
        if (!session->sealed)
            continue;
        for (size_t j = 0; j < session->mark_count; j++)
            session->marks[j].clue->spent = true;
        for (size_t j = 0; j < session->support_count; j++)
            session->supports[j]->spent = true;
    }
    for (size_t i = 0; i < host->session_count; i++)
        if (!host->sessions[i]->sealed)
            weigh_marks(compaction, host->sessions[i]);
}

static uint64_t likeness_of(const struct clue *clue) {
    const struct fact *fact = clue->fact, *actor = clue_actor(clue);
    uint64_t hash =
        hash_number(clue->likeness, (uint64_t)clue->flags << 16 | fact->kind << 8 | fact->tie);
    hash = hash_number(hash, (uint64_t)actor->flags << 1 | (clue->owner != NULL));
    const char *texts[] = {fact->net.provider,  clue->fact->asset,
                           clue->sandbox,       actor->process.user,
                           actor->container.id, clue->is_chat ? fact->net.name : NULL};
    for (size_t i = 0; i < COUNT(texts); i++)
        hash = hash_text(hash, texts[i]);
    return hash_bytes(hash, &fact->net.client.ip, sizeof fact->net.client.ip);
}

static void fold(struct run *run, const struct clue *clue, bool forced) {
    struct fact *carrier = run->carrier->fact;
    const struct fact *fact = clue->fact;
    carrier->folded.count += 1 + fact->folded.count;
    carrier->folded.bytes_out += fact->net.bytes_out + fact->folded.bytes_out;
    carrier->folded.bytes_in += fact->net.bytes_in + fact->folded.bytes_in;
    carrier->folded.last = MAX(carrier->folded.last, clue_last(clue));
    carrier->folded.early |= forced || fact->folded.early;
    run->carrier_changed = true;
}

static void write_carrier(const struct compaction *compaction, struct run *run) {
    if (run->carrier_changed)
        partition_put(compaction->partition, compaction->partition->change.partition,
                      run->carrier->fact, TIME_NEVER, false);
    run->carrier_changed = false;
}

static bool is_settled(const struct compaction *compaction, const struct clue *clue) {
    return fact_settled(clue->fact, compaction->horizon);
}

static void fold_runs(const struct compaction *compaction) {
    struct host_model *host = compaction->host;
    struct table runs = {0};
    struct run **run_of =
        arena_alloc(compaction->occasion->arena, host->clue_count * sizeof(void *));
    for (size_t i = 0; i < host->clue_count; i++) {
        struct clue *clue = &host->clues[i];
        if (!clue->needed || !is_settled(compaction, clue))
            continue;
        uint64_t likeness = likeness_of(clue);
        run_of[i] = table_get(&runs, &likeness, sizeof likeness, sizeof **run_of, NULL);
        run_of[i]->length++;
    }
    for (size_t i = 0; i < host->clue_count; i++) {
        struct clue *clue = &host->clues[i];
        struct run *run = run_of[i];
        if (!run)
            continue;
        size_t place = run->place++;
        if (place < KEPT_AT_EACH_END || run->length - place <= KEPT_AT_EACH_END ||
            clue->irreplaceable) {
            write_carrier(compaction, run);
            run->carrier = clue;
        } else {
            fold(run, clue, !fact_settled(clue->fact, compaction->occasion->horizon));
            clue->needed = clue->spent = false;
        }
    }
    TABLE_EACH(struct run, run, &runs)
        write_carrier(compaction, run);
    table_free(&runs);
}

/* Coverage stays while an open session may ask about it, and the inventory for the lookback. */
static void weigh_context(const struct compaction *compaction) {
    const struct occasion *occasion = compaction->occasion;
    struct host_model *host = compaction->host;
    nanos earliest = occasion->horizon,
          stale = occasion->live ? occasion->now - lookback_of(occasion) : 0;
    for (size_t i = 0; i < host->session_count; i++) {
        const struct session *session = host->sessions[i];
        if (!session->sealed)
            earliest = MIN(earliest, MAX(session->start, session->last - lookback_of(occasion)));
    }
    for (size_t i = 0; i < host->clue_count; i++) {
        struct clue *clue = &host->clues[i];
        const struct fact *fact = clue->fact;
        if (fact->kind == FACT_COVERAGE) {
            clue->spent = true;
            if (clue->moment >= earliest - COVERAGE_REACH)
                keep_whole(clue);
        } else if ((fact->kind == FACT_RUNTIME || clue->is_chat) &&
                   MAX(clue_last(clue), fact->received) >= stale) {
            clue->needed = true;
            clue->likeness += hash_text(fact->kind, fact->object);
        }
    }
}

/* A fact that stays keeps the facts that explain it. */
static void keep_companions(const struct compaction *compaction) {
    struct host_model *host = compaction->host;
    for (size_t i = 0; i < host->clue_count; i++) {
        struct clue *clue = &host->clues[i];
        clue->needed |= !is_settled(compaction, clue) && !clue->spent;
        if (clue->needed && clue->command)
            clue->command->needed = true;
    }
    for (size_t i = 0; i < host->clue_count; i++) {
        const struct clue *clue = &host->clues[i];
        struct clue *owner = (struct clue *)clue->owner;
        if (owner && !clue->merged_into) {
            owner->needed |= clue->needed;
            owner->spent |= clue->spent;
        }
    }
    /* A repeat must not outlast what it repeats, or it would count by itself. */
    for (size_t i = 0; i < host->clue_count; i++) {
        struct clue *clue = &host->clues[i], *whole = clue;
        for (size_t hops = 0; whole->merged_into && hops < KEPT_AT_EACH_END; hops++)
            whole = whole->merged_into;
        if (whole != clue && whole->fact->kind != FACT_SOCKET && !whole->needed &&
            clue->owner != clue)
            clue->needed = false;
        if (whole != clue && whole->needed && !is_settled(compaction, whole))
            clue->needed = true;
    }
}

void model_compact(struct partition *partition, const struct occasion *occasion,
                   struct host_model *host) {
    size_t unsettled = 0;
    for (size_t i = 0; i < host->clue_count; i++)
        unsettled += !fact_settled(host->clues[i].fact, occasion->horizon);
    struct compaction compaction = {partition, occasion, host, occasion->horizon,
                                    unsettled > MAX_UNSETTLED};
    if (compaction.forced)
        compaction.horizon = TIME_NEVER;
    weigh_sessions(&compaction);
    weigh_context(&compaction);
    fold_runs(&compaction);
    keep_companions(&compaction);
    for (size_t i = 0; i < host->clue_count; i++) {
        const struct clue *clue = &host->clues[i];
        const struct fact *fact = clue->fact;
        bool from_the_future = clue->moment > occasion->now + DAY;
        if (from_the_future && occasion->live &&
            fact->received < occasion->now - lookback_of(occasion))
            partition_remove(partition, fact->id);
        else if (!clue->needed)
            (clue->spent ? partition_archive : partition_remove)(partition, fact->id);
        else if (fact->kind > FACT_RUNTIME && !from_the_future &&
                 !fact_settled(fact, occasion->horizon))
            partition_wake_lazily(partition, occasion,
                                  settles_at(occasion, MAX(clue->moment, fact->received)));
        else
            partition_wake(partition, occasion->now + DAY);
    }
}
