/* Keeps a session from being lowered because the store lost some of its facts. A fact that a late
 * record takes back leaves a withdrawal in its place, so one that is simply gone was lost. */
#pragma once
#include "sensor/engine/alerts/ledger.h"

/* The ids of the facts that the session's judgement rests on. Those are never folded away. */
struct key_facts {
    uint64_t *ids;
    size_t count;
};
struct key_facts key_facts_of(const struct session *session, struct arena *arena);

/* Whether a key fact of the session, as it was last published, has been lost. */
bool loss_has_struck(const struct ledger *ledger, const json_t *state);
/* Notes the session's key facts in its state. After a loss, puts back into `record` what was known
 * before, and gives it the blind spot `state-evicted`. */
enum store_status loss_make_up(struct ledger *ledger, struct ledger_entry *entry,
                               struct key_facts key_facts, json_t *record);
