/* What the files of this folder share. */
#pragma once
#include "parsers/wire/database.h"
#include "parsers/wire/dhcp.h"
#include "parsers/wire/dns.h"
#include "parsers/wire/http2.h"
#include "parsers/wire/quic.h"
#include "sensor/flows/flow_table.h"
#include "sensor/flows/hash_set.h"
#include "sensor/flows/intake.h"
#include "sensor/loop/turns.h"

enum { DNS_PORT = 53, VERDICTS_KEPT = 16384, CLIENT_BITS = 1 << 19 };

/* In seconds. */
enum {
    NAMING_CHANCE = 3, /* for a connection to show a name */
    TAIL_WAIT = 2,     /* for the rest of a message whose name may be there already */
    HOLE_WAIT = 5,     /* for a missing segment, once later ones have come */
    PROGRESS_EVERY = 60,
    CLOSED_IDLE = 3,
};

/* Both sides of a connection that carries DNS or may carry a database's protocol. */
struct dialogue {
    struct stream streams[2];
    bool begun[2];
    struct database_reader *database; /* NULL for DNS */
};

/* What few flows need. All but the meter may be evicted. */
struct extra {
    struct turn_meter meter;
    uint32_t meter_due; /* the second that its timer is set for */
    struct flow *flow;
    struct extra *older, *newer; /* among those with buffers */
    size_t memory;               /* of the buffers, as last counted */
    uint32_t hole_since;         /* 0 unless a segment is missing */
    struct stream names;         /* the client's side. For QUIC, `bytes` is its saved state. */
    struct http_body body;
    struct http2_reader *http2;
    struct dialogue *dialogue;
};

struct flows {
    struct interest interest;
    observe_fn *observe;
    void *context;
    struct hash_key key;
    nanos clock, next_second;
    uint32_t second;
    uint64_t order; /* of the packet in hand; 0 for a timer */
    struct flow_table table;
    struct flow_stats stats;
    struct intake intake;

    struct extra *oldest, *newest;
    size_t buffer_memory, buffer_cap, meters, meter_cap;

    struct hash_set present;     /* clients in this hour */
    struct hash_set followed[2]; /* client and resolver, in this hour and the one before */
    uint64_t client_bits[CLIENT_BITS / 64];
    uint64_t verdicts[VERDICTS_KEPT]; /* a name's hash, with its verdict in the low bits */
    uint64_t routine[VERDICTS_KEPT];  /* hashes of questions and chains that do not matter */

    struct quic_reader *quic;
    struct dhcp_reader *dhcp;
    struct tls_scratch scratch;
};

static inline void flow_wake_in(struct flows *flows, struct flow *flow, uint32_t seconds) {
    flow_table_wake(&flows->table, flow, flows->second + seconds);
}

/* lifetime.c */
struct flow *flow_begin(struct flows *flows, const struct arrival *arrival, enum side sender);
void flow_end(struct flows *flows, struct flow *flow);
void flow_turn_around(struct flows *flows, struct flow *flow, const struct mark *mark);
void flow_rest(struct flows *flows, struct flow *flow); /* it is named and of no interest */
void flows_run_timers(struct flows *flows, nanos now);

/* extra.c */
struct extra *extra_get(struct flow *flow); /* NULL if it cannot allocate */
/* Follows any change to a flow's extra: counts it, sets its timer, and frees it when it is empty.
 */
void extra_settle(struct flows *flows, struct flow *flow);
void extra_read_overdue(struct flows *flows, struct flow *flow);
void extra_give_up(struct flows *flows, struct flow *flow); /* reads what it can; keeps the meter */
void extras_evict(struct flows *flows);
void meter_start(struct flows *flows, struct flow *flow);
void meter_add(struct flows *flows, struct flow *flow, enum side side, uint32_t bytes, nanos time);
void meter_visit(struct flows *flows, struct flow *flow); /* when its timer runs */
void meter_stop(struct flows *flows, struct flow *flow);

/* tcp.c and udp.c */
void tcp_take(struct flows *flows, const struct arrival *arrival, struct flow *guess);
void udp_take(struct flows *flows, const struct arrival *arrival, struct flow *guess);
void quic_read_overdue(struct flows *flows, struct flow *flow);

/* messages.c */
struct reading {
    struct flows *flows;
    struct flow *flow;
    enum side side;
};

size_t messages_read(void *reading, const struct stream_view *view);
void messages_take(struct flows *flows, struct flow *flow, const struct chunk *chunk);
bool messages_surely_start(struct cursor bytes); /* a hello or an HTTP request */
void messages_take_proxy_reply(struct flows *flows, struct flow *flow, struct cursor bytes);

/* dialogue.c */
size_t dialogue_read(void *reading, const struct stream_view *view);
void dialogue_take(struct flows *flows, struct flow *flow, enum side side,
                   const struct chunk *chunk);
void dialogue_free(struct dialogue *dialogue); /* accepts NULL */

/* interest.c */
enum verdict {
    NAME_MATTERS = 1, /* and so do lookups of it */
    NAME_OF_PROVIDER = 2,
    NAME_IS_COVER = 4,
    NAME_HIDES_LOOKUPS = 8,
    VERDICT_BITS = 15,
};

unsigned judge_name(struct flows *flows, const struct host_name *name);
bool flow_is_watched(const struct flows *flows, const struct flow *flow);

/* lookups.c */
bool lookup_take_routine(struct flows *flows, const struct arrival *arrival);
bool lookup_matters(struct flows *flows, const struct dns_message *message, const struct ip *client,
                    const struct ip *server);
void report_lookup(struct flows *flows, const struct flow *flow, enum side sender,
                   const struct dns_message *message, const struct mark *mark);
bool lease_take(struct flows *flows, const struct arrival *arrival); /* false unless DHCP */

/* report.c */
struct naming {
    enum protocol protocol;
    const struct host_name *name; /* may be empty */
    const struct tls_hello *hello;
    bool whole_hello, inference;
    struct mark mark;
};

struct observation observation_at(const struct flows *flows, enum observation_kind kind,
                                  const struct mark *mark);
struct observation observation_of(const struct flows *flows, enum observation_kind kind,
                                  const struct flow *flow, const struct mark *mark);
bool name_is_wanted(struct flows *flows, const struct flow *flow, const struct host_name *name);
void report_name(struct flows *flows, struct flow *flow, const struct naming *naming);
void report_unnamed(struct flows *flows, struct flow *flow); /* unless named or reported */
void report_progress(struct flows *flows, struct flow *flow);
void report_presence(struct flows *flows, const struct ip *client, const struct mark *mark);

static inline bool client_is_watched(const struct flows *flows, const struct ip *client) {
    const struct config *config = flows->interest.config;
    return config->sandbox_count && config_sandbox_of_address(config, *client);
}

static inline uint64_t client_bit(const struct ip *client) {
    return keyed_address(&public_hash_key, client) % CLIENT_BITS;
}

static inline void note_presence(struct flows *flows, const struct ip *client,
                                 const struct mark *mark) {
    uint64_t bit = client_bit(client);
    flows->client_bits[bit / 64] |= (uint64_t)1 << bit % 64;
    if (flows->interest.presence &&
        hash_set_add(&flows->present, keyed_address(&flows->key, client)))
        report_presence(flows, client, mark);
}

static inline void count_question(struct flows *flows, const struct arrival *arrival) {
    flows->stats.flows++;
    flows->stats.names++;
    note_presence(flows, &arrival->segment.source, &arrival->mark);
}

static inline void flow_note_change(struct flows *flows, struct flow *flow) {
    if ((flow->flags & (FLOW_REPORTED | FLOW_CHANGED)) == FLOW_REPORTED) {
        flow->flags |= FLOW_CHANGED;
        flow_wake_in(flows, flow, PROGRESS_EVERY);
    }
}

static inline void flow_note_answer(struct flows *flows, struct flow *flow) {
    flow->flags |= FLOW_ANSWERED;
    if (flow->flags & FLOW_REPORTED) {
        flow->flags |= FLOW_CHANGED;
        flow_wake_in(flows, flow, 1);
    }
}

/* What every packet of a flow does. */
static inline void flow_hear(struct flows *flows, struct flow *flow, enum side sender,
                             const struct arrival *arrival) {
    if (flow->last_heard / 3600 != flows->second / 3600)
        note_presence(flows, &flow->ips[CLIENT], &arrival->mark);
    flow->last_heard = flows->second;
    flow->flags |= (uint32_t)SIDE_SEEN << sender;
    if (flow->vlan != arrival->segment.vlan)
        flow->flags |= FLOW_VLAN_MISMATCH;
}
