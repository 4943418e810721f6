/* What packet threads tell the engine. */
#pragma once
#include "parsers/base/ip.h"

enum observation_kind {
    OBSERVED_PRESENCE,   /* `client.ip` sends traffic; once in each hour on each thread */
    OBSERVED_LEASE,      /* DHCP gave `client.ip` to the host `name`, which may be NULL */
    OBSERVED_LOOKUP,     /* a DNS question */
    OBSERVED_ANSWER,     /* a DNS response; `name` is its question */
    OBSERVED_CONNECTION, /* named, or it has had its chance; again for each further name on it */
    OBSERVED_PROGRESS, /* a reported connection's totals: each minute of activity, and at its end */
    OBSERVED_TURN,     /* a request and its reply on a provider's or a hidden-name connection */
    OBSERVED_STATEMENT, /* a destructive database statement; again once a reply shows its result */
    OBSERVED_NAME,      /* of a connection that matters only if a feed says that an agent made it */
};

enum protocol {
    PROTOCOL_NONE,
    PROTOCOL_DNS,
    PROTOCOL_TLS,
    PROTOCOL_QUIC,
    PROTOCOL_HTTP,
    PROTOCOL_HTTP2,
    PROTOCOL_SOCKS,
    PROTOCOL_POSTGRES,
    PROTOCOL_MYSQL,
    PROTOCOL_REDIS,
    PROTOCOLS
};

enum observation_flag {
    FLOW_ANSWERED = 1 << 0,    /* the server accepted the connection or sent data */
    FLOW_NAME_HIDDEN = 1 << 1, /* a hello with no name, or with an ECH cover name */
    FLOW_NAME_LOST = 1 << 2,   /* the bytes with the name were missed, cut off or evicted */
    FLOW_TUNNELLED = 1 << 3,   /* `server` is a proxy, and `name` is the target */
    FLOW_INFERENCE = 1 << 4,   /* a cleartext inference request */
    FLOW_GAPS = 1 << 5,        /* some of its packets were not captured */
    FLOW_ENDED = 1 << 6,
    FLOW_OFFERS_ECH = 1 << 7, /* only for `decode` */
};

struct turn {
    nanos request_start, request_end, reply_end;
    uint64_t request_bytes, reply_bytes;
    nanos overlapped_at; /* when the next request began, if this reply may not have been over */
    uint32_t handshakes; /* the small exchanges before it, if its connection has had no others */
};

enum statement_result { STATEMENT_ATTEMPTED, STATEMENT_SUCCEEDED, STATEMENT_FAILED };

struct observation {
    enum observation_kind kind;
    /* The cited packet: the one that completed the name or statement, else the flow's first. A
     * statement's result cites the statement's packet again. */
    nanos time;
    const char *source; /* the path as given, or the interface */
    uint64_t record;    /* from 1; 0 on an interface */
    nanos seen_at;      /* when this became known; observations come in this order */
    uint64_t order;     /* counts the packets up to the one that made it known; 0 for a timer */

    uint8_t transport;
    struct endpoint client, server;
    nanos flow_start; /* with the addresses, tells one connection from another */
    enum protocol protocol;
    uint32_t flags;
    const char *name; /* lower case, no port or final dot; NULL where there is none */
    const char *ja4, *alpn;
    uint64_t bytes_out, bytes_in; /* payload, from the client's side, without repeats */

    const struct ip *answers;
    size_t answer_count;
    const char *const *aliases; /* the CNAME chain */
    size_t alias_count;
    nanos lease_length; /* 0 where the lease is given up */
    struct turn turn;
    const char *verb, *object; /* "DROP TABLE" and "orders"; never a value */
    enum statement_result result;
    /* From a log. These are borrowed, and observation_copy() does not take them. */
    const char *tool, *user, *client_name;
};

const char *protocol_name(enum protocol protocol);              /* NULL for PROTOCOL_NONE */
size_t observation_size(const struct observation *observation); /* with its texts and lists */
/* Copies it into observation_size() bytes of aligned `memory`. */
struct observation *observation_place(const struct observation *observation, void *memory);
/* One allocation that holds the texts and lists too, but not `source`. Release it with free().
 * NULL when out of memory. */
struct observation *observation_copy(const struct observation *observation);
