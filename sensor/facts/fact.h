/* A fact is one thing that was seen and matters, redacted and with its citation. Sessions are a
 * function of facts. Every number in the enums here is stored: add to them, never renumber. */
#pragma once
#include "parsers/base/buffer.h"
#include "sensor/facts/identity.h"
#include "sensor/facts/observation.h"
#include "sensor/policy/signals.h"

/* Facts of one moment are taken in this order. */
enum fact_kind {
    FACT_VOID,     /* withdrawn */
    FACT_BINDING,  /* `host` holds `net.client.ip`; with a `net.server`, for that connection only */
    FACT_COVERAGE, /* something that can be seen of the host */
    FACT_INVENTORY,  /* something that the host has or uses */
    FACT_AGENT,      /* the process `root` runs */
    FACT_CONTAINER,  /* started by `root`, or named after `root.agent` */
    FACT_SOCKET,     /* a feed says which process owns a connection */
    FACT_LOOKUP,     /* from the wire, or with a process from a feed */
    FACT_CONNECTION, /* from the wire, as are the next two */
    FACT_STATEMENT,
    FACT_LOOP,
    FACT_ACTION, /* a command or a file action that gives a signal */
    FACT_EXIT,   /* of `root`, or else of `container` */
    /* 13 and 14 are the kinds of the engine's notes, which are stored beside facts. */
    FACT_MCP = 15, /* `root` started or called an MCP server */
    FACT_UNLISTED, /* the process `root` itself called `net.name`, which is no listed provider */
    FACT_KINDS
};

enum fact_trait {
    TRAIT_KNOWN = 1 << 0,
    TRAIT_OF_HOST = 1 << 1, /* it is judged with the other facts of its host */
    TRAIT_CONTEXT = 1 << 2, /* it describes the host, and belongs to no session */
    TRAIT_TRAFFIC = 1 << 3,
    TRAIT_ON_CONNECTION = 1 << 4, /* the wire showed it on a connection, which a socket may own */
};

enum fact_flag {
    FACT_EDITOR = 1 << 0,        /* `root` is an editor */
    FACT_CANDIDATE = 1 << 1,     /* `root` is no known agent, but owns LLM traffic */
    FACT_BY_PERSON = 1 << 2,     /* under an editor, and not under its agent helper */
    FACT_UNPARENTED = 1 << 3,    /* the feed gives no ancestry for it */
    FACT_STILL_RUNNING = 1 << 4, /* a later listing of an agent */
    FACT_ECHO = 1 << 5,          /* a shell's command line already showed this action */
    FACT_EXPLAINED = 1 << 6,     /* the process is a browser or a listed non-agent */
    FACT_LISTED = 1 << 7,        /* the socket was opened at some earlier time */
    FACT_FROM_FEED = 1 << 8,
    FACT_BACKUP = 1 << 9, /* the kind of `asset` */
    FACT_CHAT = 1 << 10,
    FACT_MIXED = 1 << 11,
    FACT_METADATA = 1 << 12,
    FACT_NAMED_BY_DNS = 1 << 13,
    FACT_NAME_HIDDEN = 1 << 14,
    FACT_NAME_LOST = 1 << 15,
    FACT_TUNNELLED = 1 << 16,
    FACT_ANSWERED = 1 << 17,
    FACT_PACKET_LOSS = 1 << 18,
    FACT_SUCCEEDED = 1 << 19,
    FACT_FAILED = 1 << 20,
    FACT_SHARED_ADDRESS = 1 << 21,
    FACT_CONTESTED = 1 << 22, /* several hosts keep claiming the address */
    FACT_ENCRYPTED_DNS = 1 << 23,
    FACT_ON_FILE = 1 << 25, /* the action's `target` is a path */
    FACT_DAEMON = 1 << 27, /* `root` is a process of an agent that outlived the run that began it */
    FACT_FROM_SERVER = 1 << 28,   /* a statement from a server's own log; links give it the rest */
    FACT_SELF_REPORTED = 1 << 29, /* the agent's own telemetry says so; `root.pid` is a stand-in */
};

enum feed_coverage {
    COVERS_HOST,
    COVERS_ANCESTRY,
    COVERS_EXITS,
    COVERS_FILES,
    COVERS_CONTAINER_EVENTS,
    COVERS_WIRE,
    COVERS_EVICTION,        /* part of an agent's process tree was forgotten */
    COVERS_HIDDEN_NAMES,    /* it uses ECH or encrypted DNS */
    COVERS_BROKEN_ANCESTRY, /* a process that may be an agent's, or `root`'s, has no known parent */
    COVERAGE_KINDS
};

/* How an address was tied to a host. */
enum tie_method {
    TIE_NONE,
    TIE_DHCP,
    TIE_FEED,
    TIE_SOCKET,
    TIE_CONFIG,
    TIE_MATCHED, /* its connections kept matching the host's sockets in server, port and time */
    TIE_METHODS
};

enum inventory_kind {
    INVENTORY_PROGRAM, /* a container runtime or, with FACT_EDITOR, an editor */
    INVENTORY_AGENT,   /* it ran only to print its version or help */
    INVENTORY_MCP_SERVER,
    INVENTORY_KINDS
};

struct citation {
    nanos time;
    const char *source;
    uint64_t record;
};

/* The topmost process of an agent. Where the feed gives no process ids, only `agent` is set. */
struct root {
    const char *agent;
    uint32_t pid;
    nanos start;
};

struct fact_process {
    uint32_t pid;
    const char *name, *command, *cwd, *user, *login_user;
    const char *ancestry; /* a line of "PID NAME" for each process from the root down */
};

struct fact_container {
    const char *id, *name, *image, *pod, *namespace_name;
};

struct fact_net {
    uint8_t transport;
    struct endpoint client, server;
    nanos start;
    enum protocol protocol;
    const char *name, *provider, *ja4;
    uint64_t bytes_out, bytes_in;
};

struct fact_loop {
    nanos start;
    uint64_t turns, first_request, largest_request, bytes_uploaded;
    const char *uploads;      /* decimal numbers, each followed by a space */
    const char *likely_agent; /* or NULL */
};

struct fact_action {
    enum signal signal;
    const char *rule;   /* its id */
    const char *what;   /* follows a subject: "ran the tests" */
    const char *target; /* what was acted on, safe to print */
};

/* Texts are borrowed. */
struct fact {
    uint64_t id, revision; /* kept by the store, outside the encoded bytes */
    enum fact_kind kind;
    uint32_t flags;
    struct citation cited;
    const char *sensor, *tool;
    nanos known_at; /* where that is later than the cited record, as for a loop */
    nanos until;    /* a lease's end; otherwise its last activity, or that of what it stands for */
    nanos received; /* on the engine's clock */
    struct identity host;
    struct root root;
    struct fact_process process;
    struct fact_container container;
    const char *asset, *sandbox;
    struct fact_net net;
    enum tie_method tie;
    struct citation tie_cited;
    struct {
        uint64_t count, bytes_out, bytes_in;
        nanos last;
        uint8_t early; /* some were not yet final; only the first release sets it */
    } folded;          /* the like facts that this one also stands for */
    union {            /* only the member for `kind` may be read */
        struct {
            const char *moved_to; /* the partition that has it now, or NULL */
        } withdrawal;
        struct {
            enum feed_coverage of;
            const char *host_name; /* for COVERS_HOST: what a device with an id was called then */
        } coverage;
        struct {
            const char *name;
            enum inventory_kind kind;
        } inventory;
        struct {
            uint32_t strength; /* for TIE_MATCHED: bits of evidence that it is no coincidence */
        } binding;
        struct {
            const char *name; /* a package, image, program or host name; never an argument */
            uint8_t remote;
        } mcp;
        struct {
            const char *verb, *table; /* "DROP TABLE" and "orders" */
        } statement;
        struct fact_loop loop;
        struct fact_action action;
    };
};

#define UNKNOWN_AGENT "unknown"

void fact_encode(const struct fact *fact, struct buffer *out);
/* Texts point into `bytes`. PARSE_OTHER means a newer format. */
MUST_USE enum parse_status fact_decode(struct cursor bytes, struct fact *out);
/* Changes whenever anything but `received` does. */
uint64_t fact_digest(const struct fact *fact, struct buffer *scratch);

extern const uint8_t fact_traits[FACT_KINDS];
static inline bool fact_has(const struct fact *fact, enum fact_trait trait) {
    return fact_traits[fact->kind] & trait;
}

/* What was done, for a fact of any kind. It is empty where the fact is no act. */
static inline struct fact_action fact_deed(const struct fact *fact) {
    if (fact->kind == FACT_STATEMENT)
        return (struct fact_action){.what = fact->statement.verb, .target = fact->statement.table};
    return fact->kind == FACT_ACTION ? fact->action : (struct fact_action){0};
}

static inline nanos fact_moment(const struct fact *fact) {
    return fact->known_at ? fact->known_at : fact->cited.time;
}

/* When its connection opened, where that is known. */
static inline nanos fact_start(const struct fact *fact) {
    return fact->net.start ?: fact->cited.time;
}

static inline bool fact_in_container(const struct fact *fact) {
    return fact->container.id || fact->container.name;
}

/* Whether it is too old for any late fact to change its meaning. */
static inline bool fact_is_final(const struct fact *fact, nanos horizon) {
    return fact_moment(fact) < horizon && fact->received < horizon;
}

/* Whether it is traffic to a provider that counts with no agent behind it. */
static inline bool fact_is_plain_llm(const struct fact *fact) {
    return fact->net.provider && !(fact->flags & (FACT_CHAT | FACT_MIXED));
}

/* How long a fact can still change: a late record, then the hour that a binding reaches back,
 * then the longest step between two advances of a hunt. */
#define ENGINE_STEP (30 * MINUTE)
#define BINDING_REACH HOUR
static inline nanos finality_delay(nanos max_lateness) {
    return max_lateness + BINDING_REACH + ENGINE_STEP;
}

/* A feed's claims of an address, and signs of what it can see, give one fact in each of these. */
#define BINDING_PERIOD (15 * MINUTE)
#define COVERAGE_PERIOD (6 * HOUR)

/* What an agent leaves running stops being its work this long after it exits. */
#define ORPHAN_LIFE HOUR
/* How long a DNS answer names the connections to its address. */
#define ANSWER_LIFE HOUR

/* Records of one thing from two tools or sensors differ by at most this. */
#define CLOCK_SLACK (2 * SECOND)
static inline nanos time_apart(nanos a, nanos b) {
    return a > b ? a - b : b - a;
}
