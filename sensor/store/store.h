/* Where facts and results live: in memory, in SQLite or in Redis. The store knows nothing of their
 * meaning. Facts are grouped in partitions, one for each host name and one for each address. The
 * engine loads a partition that is due, works out what follows from it, and commits that in one
 * step. One thread at a time; another thread opens a store of its own. A call may block on the disk
 * or for the Redis timeout. */
#pragma once
#include "parsers/base/arena.h"
#include "parsers/base/text.h"
#include "sensor/base/error.h"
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

/* A record in its latest state, such as a `session`. The type holds no colon. */
struct store_document {
    const char *type, *id;
    const json_t *record; /* NULL deletes it */
    nanos lifetime;       /* from this write; 0 for the lookback */
};

/* SQLite and Redis keep a document of this type for each message about a session, so that an
 * analyst can start from an alert's id. It holds `id` and `session`. */
#define POINTER_DOCUMENT "pointer"
json_t *pointer_to_session(const json_t *message); /* NULL where there is nothing to point to */

/* A host ran an agent. The store keeps the earliest `first` until `last` is past the lookback. */
struct store_sighting {
    const char *agent, *host_id;
    nanos first, last;
};

/* Bytes of a partition that `load` leaves out, since they are seldom needed. */
struct store_block {
    uint64_t id;
    struct cursor bytes; /* empty removes it */
};

struct store_commit {
    const char *partition;
    uint64_t version; /* as loaded; otherwise nothing happens, and it stays due */
    nanos next_due;   /* replaces the partition's; TIME_NEVER for none */
    struct store_entries
        puts; /* those for this partition replace any revision, and leave it not due */
    const uint64_t *removals; /* a partition with no entries left ceases to exist */
    size_t removal_count;
    struct store_entries archive; /* kept for the lookback for `hunt --redis`, and for that only */
    const struct store_block *blocks; /* they go when their partition does */
    size_t block_count;
    const struct store_document *documents;
    size_t document_count;
    const struct store_sighting *sightings;
    size_t sighting_count;
    const json_t *messages; /* an array of records for the outbox, or NULL */
};

/* A change that depends on no partition's state, such as what a triage command does. */
struct store_decision {
    const char *approval_id; /* NULL leaves the approvals alone */
    const json_t *approval;  /* NULL removes it */
    const struct store_document *documents;
    size_t document_count;
    const json_t *messages;
    struct text_list wake; /* partitions to make due within a second, where they exist */
};

struct store_stats {
    uint64_t bytes;              /* that the memory store holds */
    uint64_t commands;           /* sent to a server */
    uint64_t commits, conflicts; /* on a server */
    uint64_t losses; /* times that a server had lost writes which could not be sent again */
};

struct prevalence {
    uint64_t hosts;
    nanos first_seen;
};

struct store;
/* Returns false to stop. In `deliver`, true means that the record is now safe elsewhere. */
typedef bool record_fn(void *context, json_t *record);
typedef void store_entry_fn(void *context, const struct store_entry *entry);
/* `record` is NULL for a document that was deleted or has expired. */
typedef void store_change_fn(void *context, const char *type, const char *id, json_t *record);

/* Results are allocated in the given arena, or stay valid until the store's next write. */
struct store_ops {
    /* Opens or connects now, as any other operation would. STORE_CONFLICT means that trying again
     * will not help: wrong credentials, or data of a newer release. */
    enum store_status (*check)(struct store *store);
    /* A repeat is harmless. Bumps the version of each partition that it changes. */
    enum store_status (*append)(struct store *store, struct store_entries entries);
    /* Up to `limit` partitions that start with `prefix` and are due by `now`, earliest first. They
     * stay due until somebody commits them. */
    enum store_status (*due)(struct store *store, const char *prefix, nanos now, size_t limit,
                             struct arena *arena, const char ***partitions, size_t *count);
    enum store_status (*load)(struct store *store, const char *partition, struct arena *arena,
                              struct store_partition *out);
    /* Empty where there is none. */
    enum store_status (*load_block)(struct store *store, const char *partition, uint64_t id,
                                    struct arena *arena, struct cursor *out);
    /* Commits may be gathered and written together. If that fails, a later call says so, and their
     * partitions are as they were before: still due, and with their old versions. */
    enum store_status (*commit)(struct store *store, const struct store_commit *commit);
    /* Writes the gathered commits. With `durable`, all writes so far also survive a power cut, as
     * far as that is up to this process. Call it before leaving the store idle. */
    enum store_status (*flush)(struct store *store, bool durable);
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
    /* Every entry of every partition, archived ones too. Writes nothing. */
    enum store_status (*entries)(struct store *store, store_entry_fn *each, void *context);

    /* The documents of a type whose ids start with `id_start`, in no set order. `each` may read the
     * store. In Redis this walks all keys, so prefer the next two. */
    enum store_status (*documents)(struct store *store, const char *type, const char *id_start,
                                   record_fn *each, void *context);
    /* A new reference, or NULL where there is none. */
    enum store_status (*document)(struct store *store, const char *type, const char *id,
                                  json_t **out);
    /* Each document that has changed since `cursor`, at least once, and moves the cursor. Gives
     * STORE_CONFLICT for the cursor 0 and for one that is too old. The cursor is then at the
     * present, and the caller starts again from `documents`. */
    enum store_status (*changes)(struct store *store, uint64_t *cursor, store_change_fn *each,
                                 void *context);

    /* Makes the change in one step. Adds a ticket for each message to `tickets`, an array or NULL.
     */
    enum store_status (*decide)(struct store *store, const struct store_decision *decision,
                                json_t *tickets);
    /* A new reference to the message, or NULL once it has left the outbox. */
    enum store_status (*peek)(struct store *store, const char *ticket, json_t **out);
    /* Removes a message that the caller has delivered itself. */
    enum store_status (*withdraw)(struct store *store, const char *ticket);

    struct store_stats (*stats)(const struct store *store);
    const char *(*last_error)(const struct store *store);
    void (*free)(struct store *store);
};

struct store {
    const struct store_ops *ops;
    const char *name; /* for messages: "memory", "Redis" or the path of a file */
};
