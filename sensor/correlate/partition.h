/* One partition's facts, loaded and decoded, and the change that will be committed for it. */
#pragma once
#include "sensor/facts/destination.h"
#include "sensor/store/store.h"

/* What the engine knows while it works on a partition. */
struct occasion {
    const struct policy *policy;
    const struct approval *approvals; /* the config's and the store's */
    size_t approval_count;
    nanos now;
    nanos horizon; /* no late fact can change what lies before this */
    bool live;
    bool last; /* no more facts will come */
    struct arena *arena;
    struct buffer *scratch;
};

struct partition {
    struct fact *facts; /* by moment, then in an order that depends on nothing but the facts */
    size_t count;
    struct store_commit change;
    uint64_t *removals, *archivals;
    struct store_document *documents;
    struct store_sighting *sightings;
    json_t *messages;
    struct arena *arena;
};

/* Copies what it reads into the arena. Entries in a later release's format are left alone. */
enum store_status partition_load(struct store *store, const char *name, struct arena *arena,
                                 struct partition *out);
/* Releases the partition, whatever the result. */
enum store_status partition_commit(struct store *store, struct partition *partition);
void partition_release(struct partition *partition);

/* Writes the fact, with its id and revision, to this or another partition. */
void partition_put(struct partition *partition, const char *name, const struct fact *fact,
                   nanos due, bool announce);
void partition_remove(struct partition *partition, uint64_t id);
void partition_archive(struct partition *partition, uint64_t id);
/* These two take over the record, which for a document may be NULL. */
void partition_send(struct partition *partition, json_t *record);
void partition_document(struct partition *partition, const char *type, const char *id,
                        json_t *record);
void partition_sight(struct partition *partition, struct store_sighting sighting);
void partition_wake(struct partition *partition, nanos due);
/* For tidying, which can wait and be done for many facts at once. */
void partition_wake_lazily(struct partition *partition, const struct occasion *occasion, nanos due);

static inline nanos settles_at(const struct occasion *occasion, nanos time) {
    return time + (occasion->now - occasion->horizon) + 1;
}

static inline nanos lookback_of(const struct occasion *occasion) {
    return occasion->policy->config->lookback_days * DAY;
}
