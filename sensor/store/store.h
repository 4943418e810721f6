/* Where facts and results live: in memory, or in Redis. The store knows nothing of their meaning.
 * Facts are grouped in partitions, one for each host name and one for each address. The engine
 * loads a partition that is due, works out what follows from it, and commits that in one step.
 * Engine thread only. A call may block for as long as the Redis timeout. */
#pragma once
#include "parsers/base/arena.h"
#include "sensor/base/record.h"

enum store_status { STORE_OK, STORE_CONFLICT, STORE_UNAVAILABLE };

struct store_entry {
    const char *partition;
    uint64_t id;       /* within the partition */
    uint64_t revision; /* below 2^53; an entry replaces only one with a lower revision */
    struct cursor bytes;
    nanos due;     /* its partition becomes due no later than this */
    bool announce; /* every process should get it from `news` */
};

struct store_entries {
    struct store_entry *items;
    size_t count;
};

struct store_partition {
    struct store_entries entries; /* in any order; `due` and `announce` are not kept */
    uint64_t version;             /* changes with every write to the partition */
};

/* A `session` or `inventory` record in its latest state. */
struct store_document {
    const char *type, *id;
    const json_t *record; /* NULL deletes it */
};

/* A host ran an agent. The store keeps the earliest `first` until `last` is past the lookback. */
struct store_sighting {
    const char *agent, *host_id;
    nanos first, last;
};

struct store_commit {
    const char *partition;
    uint64_t version; /* as loaded; otherwise nothing happens, and it stays due */
    nanos next_due;   /* replaces the partition's; TIME_NEVER for none */
    struct store_entries
        puts; /* those for this partition replace any revision, and leave it not due */
    const uint64_t *removals; /* a partition with no entries left ceases to exist */
    size_t removal_count;
    const uint64_t *archivals; /* removed too, but kept for the lookback for `hunt --redis` */
    size_t archival_count;
    const struct store_document *documents;
    size_t document_count;
    const struct store_sighting *sightings;
    size_t sighting_count;
    bool precious;          /* a store that is short of memory evicts other partitions first */
    const json_t *messages; /* an array of records for the outbox, or NULL */
};

struct prevalence {
    uint64_t hosts;
    nanos first_seen;
};

struct store;
/* Returns false to stop. In `deliver`, true means that the record is now safe elsewhere. */
typedef bool record_fn(void *context, json_t *record);

/* Results are allocated in the given arena, or stay valid until the store's next write. */
struct store_ops {
    /* A repeat is harmless. Bumps the version of each partition that it changes. */
    enum store_status (*append)(struct store *store, struct store_entries entries);
    /* Up to `limit` partitions that start with `prefix` and are due by `now`, earliest first. They
     * stay due until somebody commits them. */
    enum store_status (*due)(struct store *store, const char *prefix, nanos now, size_t limit,
                             struct arena *arena, const char ***partitions, size_t *count);
    enum store_status (*load)(struct store *store, const char *partition, struct arena *arena,
                              struct store_partition *out);
    enum store_status (*commit)(struct store *store, const struct store_commit *commit);
    /* Announced entries that this process has not had yet, its own too; none when it is up to
     * date. A new process starts `max_lateness` back. */
    enum store_status (*news)(struct store *store, struct arena *arena, struct store_entries *out);
    /* The hosts that had run the agent by `at`, counting `host_id` whether stored yet or not. */
    enum store_status (*prevalence)(struct store *store, const char *agent, const char *host_id,
                                    nanos at, struct prevalence *out);
    /* A new array of stored approvals, or NULL when it has not changed since the last call. */
    enum store_status (*approvals)(struct store *store, json_t **out);
    /* Hands out waiting messages in order, each to one process, at least once. `sync` runs after
     * a batch and before it leaves the outbox; when it returns false, the batch stays. */
    enum store_status (*drain)(struct store *store, record_fn *deliver, bool (*sync)(void *context),
                               void *context);
    enum store_status (*documents)(struct store *store, const char *type, record_fn *each,
                                   void *context);
    const char *(*last_error)(const struct store *store);
    void (*free)(struct store *store);
};

struct store {
    const struct store_ops *ops;
};
