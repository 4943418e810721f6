/* What the files of this folder share. */
#pragma once
#include "sensor/processes/tracker.h"

enum { MAX_ITEMS_PER_HOST = 200000, LAUNCHES_KEPT = 16, ENTRY_OVERHEAD = 96 };

/* One tool's name for a host. */
struct source {
    struct identity identity;
    uint64_t hash;
    struct group *group;
    struct host *host;
    struct source *next_in_group;
    nanos covered[COVERAGE_KINDS]; /* the latest report of each */
    nanos bound;                   /* the latest report of `bound_address` */
    struct ip bound_address;
    uint64_t name_hash; /* of its latest record */
};

/* The hosts that share a short name, and so a partition. */
struct group {
    const char *partition;
    uint64_t hash;
    struct source *sources;
    size_t source_count;
    nanos heard;
};

/* An agent's command that starts a container. */
struct launch {
    struct process *root;
    char *name, *image;
    nanos time;
    bool claimed;
};

struct host {
    uint64_t serial;
    struct host *next_unsettled;
    struct item *oldest, *newest;
    size_t bytes, item_count, source_count;
    uint64_t generation; /* a lineage from another one is stale */
    struct table containers;
    struct launch *launches; /* a ring of LAUNCHES_KEPT, or NULL */
    size_t launch_count;
    nanos loop_start, loop_last, last_socket, latest;
    bool unsettled, has_agent, has_nameless_writes, middleman;
};

struct said {
    uint64_t id, digest;
};

enum item_kind { ITEM_PROCESS, ITEM_CONTAINER, ITEM_FILE, ITEM_LOOKUP, ITEM_SOCKET };

/* The start of everything that a host remembers. */
struct item {
    struct item *older, *newer;
    struct source *source;
    struct citation cited;
    nanos heard;
    uint64_t basis; /* of `said`; while it stays the same, so do the facts */
    struct said *said;
    uint32_t said_count, size, holders;
    enum item_kind kind;
    bool windows;
    bool overdue; /* for eviction, and only spared for those that hold it */
};

struct container {
    struct item item;
    struct event_container is; /* owns its texts, and has no mounts */
    const char *agent;         /* that it is named after */
    struct process *launcher;  /* the agent that started it */
    struct finding privilege;  /* owns its texts */
    struct citation privilege_cited, stopped;
    nanos last_start;
    struct container **slot;
    uint32_t edition;
    bool restored;
};

/* Whose work a process is. With neither `root` nor `box`, nobody's that we follow. */
struct lineage {
    struct process *root;
    struct container *box; /* named after an agent */
    uint32_t flags;        /* FACT_EDITOR, FACT_CANDIDATE and FACT_BY_PERSON */
    uint64_t basis;
};

enum sighting { SEEN_ACTING, SEEN_LISTED, SEEN_STARTING };

/* One program under one process id. An exec makes another, with this as its parent. */
struct process {
    struct item item;
    struct event_process is;
    char *texts;
    nanos since; /* its start, else when it was first seen */
    nanos last_seen, parent_start;
    struct citation exit;
    struct process *parent, *earlier; /* `earlier` had the same id */
    struct container *container;
    struct process_match match;
    struct lineage lineage;
    uint64_t generation;
    uint32_t edition, depth;
    enum sighting sighting;
    bool candidate, restored;
};

/* A file action, a lookup or a socket. */
struct act {
    struct item item;
    struct process *process;
    bool start_known; /* the record gave the start of `process`, so it is no guess */
    union {
        struct finding file;
        struct {
            struct endpoint client, server;
            char *name;
            struct meeting *meeting;
            struct act *next_at_meeting, **link;
            uint8_t transport;
            bool listed, named_by_dns;
        } net;
    };
    char texts[];
};

struct tracker {
    const struct policy *policy;
    struct fact_queue *queue;
    nanos since, last_sweep;
    size_t bytes, max_bytes;
    uint64_t serial;
    struct table sources, groups, hosts;
    struct table pids;      /* host and pid: the newest process */
    struct table claimants; /* address: who last said that it is theirs */
    struct table answers;   /* host and address: the name that was looked up */
    struct table meetings;  /* where sockets and the wire's connections find each other */
    struct table texts;
    struct host *unsettled, *largest;
    struct source *last_source;
    const char *last_path;
    struct tracker_stats stats;
    struct said *saying; /* in `scratch` */
    size_t saying_count;
    struct arena scratch;
    struct buffer buffer;
};

/* tracker.c */
void process_enter(struct tracker *tracker, struct process *process, struct container *container);

/* sources.c */
const char *tracker_intern(struct tracker *tracker, const char *text); /* accepts NULL */
struct citation tracker_cite(struct tracker *tracker, const struct event *event);
struct source *source_get(struct tracker *tracker, const struct identity *identity);
void group_remove(struct tracker *tracker, struct group *group);
void host_unsettle(struct tracker *tracker, struct host *host);
void host_note_agent(struct tracker *tracker, struct host *host);

/* context.c */
void context_cover(struct tracker *tracker, struct source *source, enum coverage coverage,
                   struct citation cited);
/* Covers the host, under the name that this record gives it. */
void context_name(struct tracker *tracker, struct source *source, const char *name,
                  struct citation cited);
void context_claim(struct tracker *tracker, struct source *source, struct ip address,
                   enum tie_method tie, struct citation cited);
/* Puts a container runtime or, with FACT_EDITOR, an editor in the host's inventory. */
void context_stock(struct tracker *tracker, struct source *source, const char *name,
                   const char *user, uint32_t flags, struct citation cited);

/* retention.c */
void *item_new(struct tracker *tracker, struct source *source, enum item_kind kind, size_t size,
               struct citation cited);
void item_resize(struct tracker *tracker, struct item *item, size_t size);
void item_touch(struct tracker *tracker, struct item *item, nanos time);
/* Points `*holder` at `process`, which may be NULL, and keeps that from being forgotten. */
void process_hold(struct process **holder, struct process *process);
void retention_enforce(struct tracker *tracker, struct host *host);
void retention_clear(struct tracker *tracker, struct host *host);

/* table.c */
/* Records the event's process with its ancestors. NULL where the event names none. */
struct process *process_observe(struct tracker *tracker, struct source *source,
                                const struct event *event, enum sighting sighting);
/* Adds a process whose facts an earlier run has stored. */
struct process *process_restore(struct tracker *tracker, struct source *source,
                                const struct event *event);
/* Who held the act's process id at the time, now that more of its history may be known. */
struct process *process_of_act(const struct tracker *tracker, const struct act *act);
struct process *process_successor(const struct tracker *tracker, const struct process *process);
void process_link(struct tracker *tracker, struct process *process);
void process_changed(struct tracker *tracker, struct process *process);
void process_release(struct tracker *tracker, struct process *process);

/* lineage.c */
struct lineage lineage_of(struct tracker *tracker, struct process *process); /* accepts NULL */
/* As it holds for an act at `time`: empty for a person's work, or long after the agent ended. */
struct lineage lineage_at(struct tracker *tracker, struct process *process, nanos time);
void lineage_describe(const struct lineage *lineage, struct fact *fact);
static inline bool lineage_known(const struct lineage *lineage) {
    return lineage->root || lineage->box;
}
static inline bool lineage_is_agent(const struct lineage *lineage) {
    return lineage_known(lineage) && !(lineage->flags & (FACT_EDITOR | FACT_CANDIDATE));
}

/* speech.c: between the first and the last, say all of an item's facts. Only changes go out. */
bool speech_begin(struct tracker *tracker, struct item *item, uint64_t basis);
struct fact speech_fact(struct tracker *tracker, const struct item *item, enum fact_kind kind,
                        struct process *process, const struct lineage *lineage);
void speech_say(struct tracker *tracker, const struct item *item, const struct fact *fact,
                enum audience audience);
void speech_end(struct tracker *tracker, struct item *item);
void fact_set_finding(struct fact *fact, const struct finding *finding);
void fact_set_container(struct fact *fact, const struct container *container); /* accepts NULL */

/* commands.c, files.c, containers.c and network.c */
void process_report(struct tracker *tracker, struct process *process);
void process_report_listing(struct tracker *tracker, struct process *process,
                            struct citation cited);
void file_observe(struct tracker *tracker, struct source *source, const struct event *event,
                  struct process *process);
void file_report(struct tracker *tracker, struct act *act);
struct container *container_observe(struct tracker *tracker, struct source *source,
                                    const struct event *event);
void container_note_launch(struct tracker *tracker, struct process *root,
                           const struct finding *finding, nanos time);
void container_report(struct tracker *tracker, struct container *container);
void container_release(struct container *container);
void launches_release(struct host *host, nanos horizon);
void network_observe(struct tracker *tracker, struct source *source, const struct event *event,
                     struct process *process);
void network_report(struct tracker *tracker, struct act *act);
void network_want(struct tracker *tracker, const char *partition, const struct fact *fact);
void network_release(struct tracker *tracker, struct act *act);
void network_expire(struct tracker *tracker, nanos horizon);
