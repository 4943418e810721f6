/* One partition's facts, loaded and decoded, and the change that will be committed for it. */
#pragma once
#include "sensor/base/table.h"
#include "sensor/engine/correlate/approval_index.h"
#include "sensor/engine/correlate/notes.h"
#include "sensor/engine/correlate/pack.h"
#include "sensor/facts/destination.h"
#include "sensor/store/store.h"

/* What the engine knows while it works on a partition. */
struct evaluation {
    const struct policy *policy;
    const struct approval_index *approvals; /* the config's and the store's */
    uint64_t policy_digest;                 /* of the approvals and the rules */
    nanos now;
    nanos horizon; /* no late fact can change what lies before this */
    bool live;
    bool last; /* no more facts will come */
    struct arena *arena;
    struct buffer *scratch;
    struct packer *packer;
};

/* A fact or a note, whether it came from the pack, from a cold block or from an entry of its own.
 */
struct partition_entry {
    uint64_t id, revision;
    struct fact *fact;         /* NULL for a note, or for a fact of a later release */
    struct cursor bytes;       /* of those two */
    const struct fact *packed; /* the version of the fact that the pack has, or NULL */
    bool stored;               /* as an entry of its own */
    bool arrived;              /* a fact that is newer than the pack */
    bool changed, removed;
};

struct partition {
    /* Made by partition_sort(). */
    struct fact *facts; /* by moment, then in an order that depends on nothing but the facts */
    size_t count;
    struct table routes;        /* route_note by id */
    struct ledger_note *ledger; /* by id */
    size_t ledger_count;

    struct table entries; /* partition_entry by id */
    struct pack pack;
    size_t arrivals;
    bool repack;      /* the commit writes a new pack of all facts */
    bool from_future; /* its pack is a later release's, so it must be left alone */
    bool damaged;     /* its pack, or a cold block that it needed, is lost */

    struct store *store;
    const struct evaluation *evaluation;
    struct arena *arena;
    struct store_commit change;
    struct store_block *blocks;
    struct store_document *documents;
    struct store_sighting *sightings;
    json_t *messages;
};

/* Copies what it reads into the evaluation's arena. Entries in a later release's format are left
 * alone. Unless it fails, the partition must be committed or released. */
enum store_status partition_load(struct store *store, const char *name,
                                 const struct evaluation *evaluation, struct partition *out);
/* Takes back an entry from a cold block. A newer revision wins, but takes its folded totals. */
void partition_restore(struct partition *partition, const struct packed_entry *from);
/* Adds a fact of the engine's own making. */
void partition_add(struct partition *partition, const struct fact *fact);
/* Lists the entries in `facts`, `routes` and `ledger`. Call it once, after the three above. A
 * change to one of those facts is kept if `repack` is set. */
void partition_sort(struct partition *partition);
/* Releases the partition, whatever the result. */
enum store_status partition_commit(struct partition *partition);
void partition_release(struct partition *partition);

struct partition_entry *partition_find(const struct partition *partition, uint64_t id);
/* The entry as it is now, for a pack or a cold block. */
struct packed_entry partition_encode(struct partition *partition,
                                     const struct partition_entry *entry);

/* Writes the fact, with its id and revision, to another partition. */
void partition_put(struct partition *partition, const char *name, const struct fact *fact,
                   nanos due, bool announce);
void partition_put_route(struct partition *partition, const struct route_note *note);
void partition_put_ledger(struct partition *partition, const struct ledger_note *note);
void partition_remove(struct partition *partition, uint64_t id);
void partition_archive(struct partition *partition, uint64_t id);
/* Removes the entry once `time` is final, and until then wakes the partition for that. */
void partition_expire_at(struct partition *partition, uint64_t id, nanos time);
/* These two take over the record, which for a document may be NULL. */
void partition_send(struct partition *partition, json_t *record);
void partition_document(struct partition *partition, const char *type, const char *id,
                        json_t *record);
void partition_sight(struct partition *partition, struct store_sighting sighting);
void partition_wake(struct partition *partition, nanos due);
/* Once `time` is final, but not within the hour, so that many facts are tidied at once. */
void partition_wake_when_final(struct partition *partition, nanos time);

static inline nanos lookback_of(const struct evaluation *evaluation) {
    return evaluation->policy->config->lookback_days * DAY;
}
