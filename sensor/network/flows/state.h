/* One packet thread's tables. The files that work on them call one way only: flows, then tcp and
 * udp, lifetime, buffers, the readers (messages, dialogue, quic_hello, lookups), naming, meter,
 * bypass, and last extra, report and interest. */
#pragma once
#include "parsers/wire/database.h"
#include "parsers/wire/dhcp.h"
#include "parsers/wire/dns.h"
#include "parsers/wire/http2.h"
#include "parsers/wire/quic.h"
#include "sensor/network/flows/flow_table.h"
#include "sensor/network/flows/hash_set.h"
#include "sensor/network/flows/intake.h"
#include "sensor/network/flows/turns.h"

enum { MDNS_PORT = 5353, LLMNR_PORT = 5355, QUIC_PORT = 443 };
enum { EARLY_SEGMENTS = 4 }; /* where it pays to keep a segment that starts nothing */
enum { VERDICTS_KEPT = 16384, CLIENT_BITS = 1 << 19 };

/* In seconds. */
enum {
    NAMING_CHANCE = 3, /* for a connection to show a name */
    TAIL_WAIT = 2,     /* for the rest of a message whose name may be there already */
    HOLE_WAIT = 5,     /* for a missing segment, once later ones have come */
    PROGRESS_EVERY = 60,
    CLOSED_IDLE = 3,
    UNANSWERED_IDLE = 30,
    UDP_IDLE = 120,
    TCP_IDLE = 900,
    PROVIDER_IDLE = 3600,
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

    struct bypass_entry *bypass; /* NULL without the kernel's filter */
    uint32_t bypass_mask;
    nanos wall_clock; /* the kernel is at least this far */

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

/* What a stream hands to its reader. */
struct side_reader {
    struct flows *flows;
    struct flow *flow;
    enum side side;
};

static inline uint32_t idle_limit(const struct flow *flow) {
    if (both_sides_have(flow, SIDE_FINISHED))
        return CLOSED_IDLE;
    if (flow->flags & FLOW_OF_PROVIDER)
        return PROVIDER_IDLE;
    if (flow->transport == TRANSPORT_UDP)
        return UDP_IDLE;
    return flow->flags & (FLOW_ACKED | FLOW_HAS_DATA) ? TCP_IDLE : UNANSWERED_IDLE;
}

static inline void flow_wake_in(struct flows *flows, struct flow *flow, uint32_t seconds) {
    flow_table_wake(&flows->table, flow, flows->second + seconds);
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
