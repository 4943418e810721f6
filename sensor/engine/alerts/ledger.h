/* What was last published of each of a partition's sessions and inventories. */
#pragma once
#include "sensor/base/table.h"
#include "sensor/engine/correlate/model.h"

struct ledger_entry {
    const char *id;
    const struct ledger_note *note; /* NULL where nothing was published */
    /* `record`: the session without its evidence; `alerts`: the ids sent; `sent`: the stage,
     * verdict, severity and route that the SIEM last heard; `corrections`: how many were sent;
     * `anchors` and `key_facts`: ids of its facts, in hex; `before_loss`: see loss.h. */
    json_t *state;
    bool current; /* the facts still give it */
};

struct ledger {
    struct partition *partition;
    struct table entries;
};

void ledger_open(struct ledger *ledger, struct partition *partition);
void ledger_close(struct ledger *ledger);
struct ledger_entry *ledger_get(struct ledger *ledger, const char *id);
json_t *ledger_state(struct ledger_entry *entry); /* an empty object at first */
uint64_t ledger_digest(const struct ledger *ledger, const json_t *record);
/* Stores the entry's state, with the flags and digests of `note`. */
void ledger_write(struct ledger *ledger, struct ledger_entry *entry, struct ledger_note note);
/* Keeps a replay of the session's records from publishing it again. Live, its document does that.
 */
void ledger_seal(struct ledger *ledger, const struct ledger_entry *entry);
/* Keeps what was sent, in case the session comes back. */
void ledger_supersede(struct ledger *ledger, struct ledger_entry *entry);
void ledger_expire(struct ledger *ledger);

static inline bool ledger_has_flag(const struct ledger_entry *entry, uint32_t flags) {
    return entry->note && (entry->note->flags & flags);
}

/* A few of the session's facts, by which its successor can be found. */
json_t *anchors_of(const struct session *session);
bool anchors_hold(const json_t *anchors, uint64_t fact_id);
/* The reported session that now has one of those facts, or NULL. */
const struct session *anchors_find(const json_t *anchors, const struct host_models *hosts,
                                   const struct host_model **host);
