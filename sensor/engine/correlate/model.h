/* What follows from one host's facts. All of it lives in the evaluation's arena. */
#pragma once
#include "sensor/base/hash.h"
#include "sensor/engine/correlate/partition.h"

/* A fact, with what other facts add to it. */
struct linked_fact {
    struct fact *fact;
    const struct linked_fact *owner; /* the fact that names its process; itself, or NULL */
    struct linked_fact *merged_into; /* that one tells the same, so this one does not count */
    struct linked_fact *command;     /* its process's destructive command that names no asset */
    struct linked_fact *joined;      /* the connection or command behind a server's record */
    const char *sandbox;             /* its own, or its owner's */
    uint32_t flags;
    nanos moment;
    bool pending; /* it waits for another fact */
    bool is_chat; /* it belongs to the inventory */
};

/* A piece of a session's evidence. */
struct evidence {
    struct linked_fact *linked;
    enum signal signal; /* SIGNAL_NONE for context */
};

enum stage { STAGE_CONTACT, STAGE_SESSION, STAGE_ACTIVE, STAGE_LIFECYCLE, STAGE_IMPACT };
enum verdict { VERDICT_BENIGN, VERDICT_EXPLAINED, VERDICT_INCONCLUSIVE, VERDICT_SUSPICIOUS };
enum route { ROUTE_CLOSE, ROUTE_REVIEW, ROUTE_ISOLATE };
enum confidence { CONFIDENCE_LOW, CONFIDENCE_MEDIUM, CONFIDENCE_HIGH };

/* How a session stands after its first `evidence_count` pieces of evidence. */
struct judgement {
    size_t evidence_count;
    nanos time;
    enum stage stage;
    enum verdict verdict;
    enum route route;
    enum severity severity;
    enum confidence confidence;
    signal_set signals;
    signal_set open_risks; /* the risk signals that no approval covers */
    signal_set new_risks;  /* those of them that this alert is the first to report */
    const struct approval *approval;
    const struct approval *nearest; /* where none covers it, with why not */
    const char *mismatch;
    bool shared_address;
    const struct evidence *cause; /* of an alert */
    uint64_t novelty;             /* tells apart the alerts of one stage and verdict */
};

enum session_kind {
    SESSION_PROCESS,   /* of an agent's process */
    SESSION_CONTAINER, /* of containers named after an agent */
    SESSION_LOOP,      /* these two have the agent `unknown` */
    SESSION_SANDBOX,
    SESSION_AGENTLESS,
};

struct session_container {
    const struct fact_container *container;
    nanos joined, stopped;
};

struct session {
    char id[ID_SIZE];
    enum session_kind kind;
    struct root root;
    uint32_t flags;           /* FACT_EDITOR and FACT_CANDIDATE */
    const struct fact *first; /* that opened it */
    const char *user;
    nanos start, last; /* `last` includes signs of life that are no evidence */
    nanos exit;        /* 0 where none was seen */
    nanos exit_received;
    nanos end;        /* when it ended or, without further evidence, will */
    nanos known_from; /* no alert comes before this */
    struct evidence *evidence;
    size_t evidence_count;
    struct linked_fact **supports; /* facts that it depends on, and that are no evidence */
    size_t support_count;
    struct session_container *containers;
    size_t container_count;
    const struct linked_fact *frozen; /* its latest act in a freeze */
    bool exit_expected;
    bool daemon;        /* its root outlived the run that started it */
    bool self_reported; /* only the agent's own telemetry shows it */
    bool reported;      /* an open editor or a script may never come to be a session */
    struct judgement *alerts, final;
    size_t alert_count;
    bool sealed; /* nothing can change it any more */
};

struct host_model {
    struct resolved_host is;
    struct linked_fact *facts; /* in time order */
    size_t fact_count;
    struct linked_fact **context; /* coverage and runtimes */
    size_t context_count;
    struct session **sessions;
    size_t session_count;
    nanos next_change; /* when something that waits stops waiting */
};

struct host_models {
    struct host_model *items;
    size_t count;
};

/* Whether a fact of that kind, and from `tool` unless NULL, bears on the time in between. */
bool host_covers(const struct host_model *host, enum feed_coverage coverage, const char *tool,
                 nanos from, nanos to);
/* The strongest way that the session's first pieces of evidence were tied to the host. */
enum tie_method session_tie(const struct session *session, size_t evidence_count);

static inline struct linked_fact *first_near(const struct host_model *host,
                                             struct linked_fact *linked, nanos before) {
    struct linked_fact *first = linked;
    while (first > host->facts && first[-1].moment >= linked->moment - before)
        first--;
    return first;
}

/* The host's facts from `before` one of them to `after` it, that one included. */
#define EACH_NEAR(each, host, linked, before, after)                                               \
    for (struct linked_fact *each = first_near(host, linked, before);                              \
         each < (host)->facts + (host)->fact_count && each->moment <= (linked)->moment + (after);  \
         each++)

/* The fact that says who did it: the owner's, else its own. */
static inline const struct fact *linked_actor(const struct linked_fact *linked) {
    return linked->owner ? linked->owner->fact : linked->fact;
}

/* Its owner's user, or the one whom a proxy or a resolver names. */
static inline const char *linked_user(const struct linked_fact *linked) {
    return linked->owner || !(linked->flags & FACT_FROM_FEED) ? linked_actor(linked)->process.user
                                                              : NULL;
}

static inline bool linked_is_traffic(const struct linked_fact *linked) {
    return fact_has(linked->fact, TRAIT_TRAFFIC);
}

static inline bool same_record(const struct fact *a, const struct fact *b) {
    return a->cited.time == b->cited.time && a->cited.record == b->cited.record &&
           a->process.pid == b->process.pid;
}

static inline nanos linked_last(const struct linked_fact *linked) {
    return MAX(linked->moment, MAX(linked->fact->until, linked->fact->folded.last));
}

/* When the last records of an ended session have had time to arrive. One from a backlog does not
 * wait, or a whole backlog would be held and then written a second time. */
static inline nanos session_complete_at(const struct session *session) {
    return MAX(session->end, MIN(session->exit_received, session->end + 2 * MINUTE)) + 5 * SECOND;
}

/* After this, neither the agent nor what it left running can add to the session. */
static inline nanos session_closes_at(const struct session *session) {
    return session->end + (session->exit ? ORPHAN_LIFE : 0);
}

/* Of each signal's evidence, a record shows this many of the first and of the last. */
enum { KEPT_AT_EACH_END = 5 };

#define LOOKUP_WAIT MINUTE /* for the connection that follows it */
/* A context fact stands for its whole period, and a daily report is enough to show a live feed. */
#define COVERAGE_REACH (DAY + COVERAGE_PERIOD)
#define WIRE_COVERAGE_REACH (2 * HOUR)
