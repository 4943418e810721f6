/* One packet thread's state: packets in, observations out. Never blocks or reads a clock. */
#pragma once
#include "sensor/facts/observation.h"
#include "sensor/policy/rules/rules.h"

/* What is worth an observation. Always reported:
 * - leases;
 * - lookups, answers and connections whose name or alias is a provider's that matters, a protected
 *   asset's or cloud metadata, cleartext inference requests, and connections to encrypted DNS;
 * - for an hour after such an answer, all answers from that resolver to that client;
 * - connections with no usable name, which DNS may yet name;
 * - all lookups, answers and connections from a sandbox's networks, and connections to protected
 *   or metadata addresses. */
struct interest {
    const struct config *config;
    const struct rules *rules;
    bool every_name;       /* `decode`: report all names, and read on after a flow's first */
    bool every_connection; /* report all connections, and all answers */
    bool presence;         /* for feeds: report each client once an hour, and other names too */
};

struct packet {
    const uint8_t *data;
    uint32_t captured, length; /* `length` is the size on the wire */
    nanos time;
    uint32_t link;      /* a LINKTYPE_ number */
    const char *source; /* must outlive the flows */
    uint64_t record;
};

struct flow_stats {
    uint64_t packets, bytes;
    uint64_t skipped_packets, skipped_bytes; /* those of them that stayed in the kernel */
    nanos first, last;                       /* leaving out absurd times */
    uint64_t clients; /* distinct addresses that opened a flow, estimated when there are many */
    uint64_t flows, names; /* a DNS question over UDP counts as a flow */
    uint64_t tcp_flows; /* those with data, among which the three kinds of odd flow are counted */
    uint64_t not_ip, unknown_link, malformed, tunnelled, fragments, unfinished_datagrams,
        absurd_times;
    uint64_t duplicates, one_way_flows, vlan_mismatches, no_syn_flows, reordered, bad_checksums,
        zero_ip_length, truncated;
    uint64_t overlapping_addresses; /* clients seen under two VXLAN or Geneve ids */
    uint64_t gaps, names_lost, names_hidden;
    uint64_t flows_evicted, buffers_evicted;
};

struct flows;
struct bypass_entry;
/* `observation` is valid only during the call. */
typedef void observe_fn(void *context, const struct observation *observation);

/* Stays under `memory` bytes and 1 MiB of its own; when full, evicts and counts. NULL if it cannot
 * allocate. */
struct flows *flows_new(const struct interest *interest, size_t memory, observe_fn *observe,
                        void *context);
void flows_free(struct flows *flows); /* accepts NULL */
void flows_set_interest(struct flows *flows, const struct interest *interest);
/* Lets it dismiss connections through the kernel's table, which must outlive it. `count` is a power
 * of two. It then needs the wall clock before each batch, to tell how far ahead the kernel is. */
void flows_use_bypass(struct flows *flows, struct bypass_entry *entries, uint32_t count);
void flows_note_wall_clock(struct flows *flows, nanos now);
void flows_add(struct flows *flows, const struct packet *packets, size_t count);
void flows_advance(struct flows *flows, nanos now); /* runs the timers on an idle link */
void flows_finish(struct flows *flows);             /* reports what is still open */
/* Sums the figures of flows that are at rest, or the caller's own. */
struct flow_stats flows_stats(struct flows *const *each, size_t count);
void flow_stats_add(struct flow_stats *sum, const struct flow_stats *part);
json_t *flow_stats_json(const struct flow_stats *stats); /* `packets` in docs/records.md */
/* 16 bits, the same for both directions of the innermost address pair. Any thread. */
uint32_t packet_shard(const struct packet *packet);
