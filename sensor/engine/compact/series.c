#include "sensor/engine/compact/series.h"

enum { PATHS_KEPT = 50 }; /* as many changed files as a record lists */

/* Folding never crosses an alert, so each alert still shows the counts of its time. */
static void note_roles(const struct compaction *compaction, const struct session *session) {
    struct table paths = {.arena = compaction->partition->arena};
    size_t alert = 0;
    uint64_t identity = hash_text(0, session->id);
    for (size_t i = 0; i < session->evidence_count; i++) {
        struct held_fact *held = fact_of(compaction, session, i);
        const struct fact *fact = held->linked->fact;
        while (alert < session->alert_count && session->alerts[alert].evidence_count <= i)
            alert++;
        held->likeness +=
            hash_number(identity, alert << 8 ^ signal_hash(session->evidence[i].signal));
        const char *path = fact_deed(fact).target;
        bool new_path = false;
        if ((fact->flags & FACT_ON_FILE) && path &&
            (paths.count < PATHS_KEPT ||
             (fact->action.signal == SIGNAL_INSTRUCTIONS && paths.count < 2 * (size_t)PATHS_KEPT)))
            table_get(&paths, path, strlen(path), 0, &new_path);
        held->unique |= new_path || fact->kind == FACT_LOOP || fact->kind == FACT_CONTAINER;
    }
    for (size_t i = 0; i < session->alert_count; i++)
        held_of(compaction, session->alerts[i].cause->linked)->unique = true;
    for (size_t i = 0; i < session->support_count; i++)
        held_of(compaction, session->supports[i])->likeness += identity;
}

/* The name by which a record lists the fact. */
static const char *listed_name(const struct fact *fact) {
    if (fact->kind == FACT_MCP)
        return fact->mcp.name;
    if (fact->kind == FACT_INVENTORY)
        return fact->inventory.name;
    return fact->net.provider || fact->kind == FACT_UNLISTED ? fact->net.name : NULL;
}

static uint64_t likeness_of(const struct held_fact *held) {
    const struct linked_fact *linked = held->linked;
    const struct fact *fact = linked->fact, *actor = linked_actor(linked);
    uint64_t hash = hash_number(held->likeness, (uint64_t)linked->flags << 32 |
                                                    (uint64_t)fact->net.protocol << 16 |
                                                    fact->kind << 8 | fact->tie);
    hash = hash_number(hash, (uint64_t)actor->flags << 16 | (linked->owner ? 1U << 8 : 0) |
                                 (fact->kind == FACT_INVENTORY ? fact->inventory.kind : 0));
    const char *texts[] = {fact->host.tool,     fact->host.name,     fact->host.id,
                           fact->net.provider,  fact->asset,         linked->sandbox,
                           actor->process.user, actor->container.id, listed_name(fact)};
    for (size_t i = 0; i < COUNT(texts); i++)
        hash = hash_text(hash, texts[i]);
    return hash_bytes(hash, &fact->net.client.ip, sizeof fact->net.client.ip);
}

void sort_into_series(struct compaction *compaction) {
    for (size_t i = 0; i < compaction->session_count; i++)
        note_roles(compaction, compaction->sessions[i]);
    bool has_statements = false;
    EACH_FACT(held, compaction)
        has_statements |= held->linked->fact->kind == FACT_STATEMENT;
    EACH_FACT(held, compaction) {
        const struct fact *fact = held->linked->fact;
        /* A long connection is revised as long as it lasts. A statement may echo a command. */
        held->unique |= (fact->until && !held_is_final(compaction, held)) ||
                        (has_statements && fact_deed(fact).signal == SIGNAL_DESTRUCTIVE);
        if (!held->used)
            continue;
        uint64_t likeness = likeness_of(held);
        held->series =
            table_get(&compaction->series, &likeness, sizeof likeness, sizeof *held->series, NULL);
    }
}
