/* What was last published of each of a partition's sessions and inventories, as FACT_SENT notes. */
#pragma once
#include "sensor/base/table.h"
#include "sensor/correlate/model.h"

struct ledger_entry {
    const char *id;
    const struct fact *note; /* NULL where nothing was published */
    /* `record`: the session without its evidence; `alerts`: the ids sent; `sent`: the stage,
     * verdict, severity and route that the SIEM last heard; `anchors`: ids of its facts, in hex. */
    json_t *state;
    bool current; /* the facts still give it */
};

struct ledger {
    struct table entries;
};

void ledger_open(struct ledger *ledger, const struct partition *partition);
void ledger_close(struct ledger *ledger);
struct ledger_entry *ledger_get(struct ledger *ledger, const char *id);
json_t *ledger_state(struct ledger_entry *entry); /* an empty object at first */
void ledger_write(struct partition *partition, const struct occasion *occasion,
                  struct ledger_entry *entry, uint64_t digest);
/* Leaves only the id, so that a replay of the session's records cannot publish it again. */
void ledger_seal(struct partition *partition, const struct occasion *occasion,
                 const struct ledger_entry *entry);

/* Keeps what was sent, in case the session comes back. */
void ledger_supersede(struct partition *partition, const struct occasion *occasion,
                      struct ledger_entry *entry);

static inline bool ledger_has_flag(const struct ledger_entry *entry, uint32_t flags) {
    return entry->note && (entry->note->flags & flags);
}

json_t *anchors_of(const struct session *session);
bool anchors_hold(const json_t *anchors, uint64_t fact_id);
/* The reported session that now has one of those facts, or NULL. */
const struct session *anchors_find(const json_t *anchors, const struct host_models *hosts,
                                   const struct host_model **host);
