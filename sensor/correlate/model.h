/* What follows from one host's facts. All of it lives in the occasion's arena. */
#pragma once
#include "sensor/base/hash.h"
#include "sensor/correlate/partition.h"

/* A fact, with what other facts add to it. */
struct clue {
    struct fact *fact;
    const struct clue *owner; /* the clue that names its process; itself, or NULL */
    struct clue *merged_into; /* it tells of the same thing as that one, and counts no more */
    struct clue *command;     /* the destructive one that its process ran, naming no asset */
    const char *sandbox;      /* its own, or its owner's */
    uint32_t flags;
    nanos moment;
    bool pending;       /* it waits for another fact */
    bool is_chat;       /* it belongs to the inventory */
    bool needed;        /* by a session that goes on */
    bool spent;         /* on a session that is final */
    bool irreplaceable; /* no other fact can stand for it */
    uint64_t likeness;  /* the same for clues that one fact can stand for */
};

/* A piece of a session's evidence. */
struct mark {
    struct clue *clue;
    enum signal signal; /* SIGNAL_NONE for context */
};

enum stage { STAGE_CONTACT, STAGE_SESSION, STAGE_ACTIVE, STAGE_LIFECYCLE, STAGE_IMPACT };
enum verdict { VERDICT_BENIGN, VERDICT_EXPLAINED, VERDICT_INCONCLUSIVE, VERDICT_SUSPICIOUS };
enum route { ROUTE_CLOSE, ROUTE_REVIEW, ROUTE_ISOLATE };
enum confidence { CONFIDENCE_LOW, CONFIDENCE_MEDIUM, CONFIDENCE_HIGH };

/* How a session stands after its first `mark_count` marks. */
struct standing {
    size_t mark_count;
    nanos time;
    enum stage stage;
    enum verdict verdict;
    enum route route;
    enum severity severity;
    enum confidence confidence;
    uint32_t signals, beyond_approval; /* of SIGNAL_BIT */
    const struct approval *approval;
    const struct approval *nearest; /* where none covers it, with why not */
    const char *mismatch;
    bool shared_address;
    const struct mark *cause; /* of an alert */
    uint64_t novelty;         /* tells apart the alerts of one stage and verdict */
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
    nanos end;         /* when it ended or, without further evidence, will */
    nanos known_from;  /* no alert comes before this */
    struct mark *marks;
    size_t mark_count;
    struct clue **supports; /* clues that it depends on, and that are no evidence */
    size_t support_count;
    struct session_container *containers;
    size_t container_count;
    const struct clue *frozen; /* its latest act in a freeze */
    bool exit_expected;
    bool reported; /* an open editor or a script may never come to be a session */
    struct standing *alerts, final;
    size_t alert_count;
    bool sealed; /* nothing can change it any more */
};

struct host_model {
    struct resolved_host is;
    struct clue *clues; /* in time order */
    size_t clue_count;
    struct clue **context; /* coverage and runtimes */
    size_t context_count;
    struct session **sessions;
    size_t session_count;
    nanos next_change; /* when something that waits stops waiting */
};

struct host_models {
    struct host_model *items;
    size_t count;
};

/* Links, groups and judges the facts of each host in the partition. */
struct host_models model_build(const struct partition *partition, const struct occasion *occasion);
/* Removes what is settled and no longer needed, and folds repeats together. */
void model_compact(struct partition *partition, const struct occasion *occasion,
                   struct host_model *host);

/* Whether a fact of that kind, and from `tool` unless NULL, bears on the time in between. */
bool host_covers(const struct host_model *host, enum coverage coverage, const char *tool,
                 nanos from, nanos to);
/* The strongest way that the session's first marks were tied to the host. */
enum tie_method session_tie(const struct session *session, size_t mark_count);

/* The steps of model_build(). */
void links_make(struct host_model *host, const struct occasion *occasion);
void sessions_make(struct host_model *host, const struct occasion *occasion);
void session_judge(struct session *session, const struct host_model *host,
                   const struct occasion *occasion);

/* The fact that says who did it: the owner's, else its own. */
static inline const struct fact *clue_actor(const struct clue *clue) {
    return clue->owner ? clue->owner->fact : clue->fact;
}

static inline bool clue_is_traffic(const struct clue *clue) {
    return clue->fact->kind >= FACT_SOCKET && clue->fact->kind <= FACT_LOOP;
}

static inline bool same_record(const struct fact *a, const struct fact *b) {
    return a->cited.time == b->cited.time && a->cited.record == b->cited.record &&
           a->process.pid == b->process.pid;
}

static inline nanos clue_last(const struct clue *clue) {
    return MAX(clue->moment, MAX(clue->fact->until, clue->fact->folded.last));
}

/* After this, neither the agent nor what it left running can add to the session. */
static inline nanos session_closes_at(const struct session *session) {
    return session->end + (session->exit ? ORPHAN_LIFE : 0);
}

#define LOOKUP_WAIT MINUTE /* for the connection that follows it */
/* A context fact stands for its whole period, and a daily report is enough to show a live feed. */
#define COVERAGE_REACH (DAY + COVERAGE_PERIOD)
