/* What the tracker remembers: for each host, a list of items, which are its processes, containers,
 * acts and folders. An item keeps the ids of the facts that it gave. A late record that may change
 * them makes the host dirty, and refresh.c then reports each item again. Only the facts that differ
 * go out.
 *
 * Each file of this folder calls only those before it in this list:
 * citations, hosts, items, lineage, context, emit, pids, table, containers, forwards, orphans,
 * servers, operations, telemetry, commands, folders, files, matching, joins, network, refresh,
 * retention, snapshot, tracker. */
#pragma once
#include "sensor/endpoint/processes/tracker.h"
#include "sensor/facts/answers.h"

enum {
    MAX_ITEMS_PER_HOST = 200000,
    LAUNCHES_KEPT = 16,
    ALLOCATION_OVERHEAD = 32,
    ENTRY_OVERHEAD = 96,
    BYTES_PER_ENTRY = 1024
};

/* The recent calls of a host whose sockets have no local end, or of an address on the wire. */
struct caller {
    struct call *oldest, *newest;
    struct source *source; /* NULL for an address */
    const char *site;      /* of an address, where that is known */
    uint64_t claim_id;     /* of its latest claim */
    uint64_t visit;        /* the last search that counted it */
    nanos searched;
};

struct matcher {
    struct table slots, undecided;  /* by server and time */
    struct table addresses, active; /* by address and sensor */
    struct table claims;
    size_t call_count, bytes;
    uint64_t visits;
};

/* One tool's name for a host. */
struct source {
    struct identity identity;
    const char *site; /* of its latest record, or NULL for the configuration's */
    uint64_t hash, tool_hash;
    size_t size;
    nanos first_seen;
    struct caller caller;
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

/* Some of a host's processes, in the order in which they were found. */
struct process_list {
    struct process_entry {
        struct process_entry *older, *newer;
        struct process_list *list;
        struct process *process;
    } * oldest, *newest;
};

/* The newest process with each of a host's ids. Every record looks here, so it is a flat array
 * with linear probing, and not a table. */
struct pid_index {
    struct pid_slot {
        uint32_t pid; /* 0 in a free slot */
        struct process *newest;
    } * slots;
    uint32_t mask, count;
    uint64_t multiplier;
};

struct host {
    uint64_t serial;
    struct host *next_dirty;
    struct item *oldest, *newest;
    size_t bytes, item_count, source_count;
    uint64_t generation; /* rises when it is made dirty, so that cached lineages are stale */
    struct table containers;
    struct pid_index pids;
    struct launch *launches; /* a ring of LAUNCHES_KEPT, or NULL */
    size_t launch_count;
    struct process_list roots, forwarders;
    uint32_t forwards_edition;
    nanos loop_start, loop_last, last_socket, latest;
    struct {
        bool declared;          /* by its name */
        nanos first, last, end; /* its reports of such an address, and the first without it */
    } middleman;                /* a resolver or a proxy */
    /* Its part of the last snapshot, so that a checkpoint visits only hosts that have changed. */
    struct cursor saved;
    uint64_t saved_generation; /* 0 once a process has come, changed, ended or gone */
    bool dirty, has_agent, has_nameless_writes;
};

struct emitted_fact {
    uint64_t id, digest;
};

enum item_kind { ITEM_PROCESS, ITEM_CONTAINER, ITEM_FILE, ITEM_LOOKUP, ITEM_SOCKET, ITEM_FOLDER };

/* The start of everything that a host remembers. */
struct item {
    struct item *older, *newer;
    struct source *source;
    struct citation cited;
    nanos heard;
    uint64_t basis; /* a hash of what its facts depend on; 0 has them made again */
    struct emitted_fact *emitted;
    uint32_t emitted_count, size;
    uint32_t holders; /* the pointers to it, which keep it from being forgotten */
    enum item_kind kind;
    bool windows;
    bool late;    /* its latest record was well behind its host's newest */
    bool overdue; /* an eviction has passed it over, so it may go with its last holder */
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
    uint32_t flags;        /* FACT_EDITOR, FACT_CANDIDATE, FACT_BY_PERSON and FACT_DAEMON */
    bool inquiry;          /* under an agent that only prints its version or help */
    uint64_t basis;
};

enum sighting { SEEN_ACTING, SEEN_LISTED, SEEN_STARTING };

/* What tells two processes with one id apart. Hashes compare only within a tool. 0 is unknown. */
struct fingerprint {
    uint32_t tool, guid, image, name;
};

/* One program under one process id. An exec makes another, with this as its parent. */
struct process {
    struct item item;
    struct event_process is;
    char *texts;
    nanos since; /* its start, else when it was first seen */
    nanos last_seen, parent_start;
    struct fingerprint fingerprint, parent_fingerprint;
    struct citation exit;
    struct process_entry *entry;      /* among the host's roots or forwarders */
    struct process *parent, *earlier; /* `earlier` had the same id */
    struct container *container;
    struct process_match match;
    struct lineage lineage;
    uint64_t generation; /* the host's, when `lineage` was worked out */
    uint32_t edition;    /* rises with each change, and so changes the basis of its facts */
    uint32_t depth;
    enum sighting sighting;
    bool forked;         /* it still runs its parent's program */
    bool only_as_parent; /* no record has been about the process itself */
    bool daemon;         /* restored without the run that began it */
    bool candidate;      /* it called a provider, and may be an agent that no rule knows */
    bool restored, forwards_read;
};

/* A folder that records know by its inode. */
struct folder {
    struct item item;
    struct folder **slot;  /* NULL once the inode has passed to another */
    struct folder *parent; /* NULL where `name` is a whole path */
    char *name;            /* NULL until a record shows it */
};

/* A file action, a lookup or a socket. */
struct act {
    struct item item;
    struct process *process;
    bool start_known, guid_known; /* the record gave that of `process`, so it is no guess */
    union {
        struct {
            enum signal signal;
            enum file_action action;
            const char *rule, *what;
            char *path;            /* as it is shown */
            struct folder *folder; /* while its path is unknown; `texts` is the name in it */
        } file;
        struct {
            struct endpoint client, server;
            char *name;
            struct socket_join *join;
            struct act *next_in_join, **link;
            uint8_t transport;
            bool listed, named_by_dns, by_middleman;
        } net;
    };
    char texts[];
};

struct tracker {
    const struct policy *policy;
    struct fact_queue *queue;
    nanos since, last_sweep;
    size_t bytes, max_bytes;
    size_t item_bytes, source_bytes; /* parts of `bytes` */
    size_t joins_with_sockets;
    uint64_t serial;
    struct table sources, groups, hosts;
    struct table claimants;  /* address: who last said that it is theirs */
    struct table joins;      /* where sockets and the wire's connections find each other */
    struct table folders;    /* host and inode */
    struct table texts;      /* see tracker_intern() */
    struct table paths;      /* that citations point to */
    struct table operations; /* slots of time, with destructive commands and servers' records */
    size_t operation_bytes;
    struct matcher matcher;
    struct known_program *programs; /* recent results of matching, by a hash of what was matched */
    struct answer_cache answers, wire_names; /* from feeds; and of connections that give no fact */
    struct host *dirty;
    struct host *hand; /* where the search for something to evict goes on */
    struct source *last_source;
    const char *last_path, *last_kept_path;
    struct tracker_stats stats;
    struct emitted_fact *emitting; /* in `scratch` */
    size_t emitting_count;
    struct arena scratch;
    struct buffer buffer;
};
