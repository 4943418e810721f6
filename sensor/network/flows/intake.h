/* The step before the flow tables: decodes packets, joins fragments and keeps the clock. It sees
 * the packets in their order, so one may serve the tables of several threads. */
#pragma once
#include "parsers/packet/fragments.h"
#include "sensor/network/flows/flows.h"
#include "sensor/network/flows/keyed.h"
#include "sensor/network/flows/stream.h"

struct arrival {
    struct segment segment;
    struct packet_ref ref;
    nanos clock;    /* the latest time of any packet so far */
    uint64_t order; /* counts the intake's packets */
    uint32_t hash;  /* of the flow, in either direction */
};

struct intake {
    struct hash_key key;
    struct fragments *fragments; /* NULL until the first one comes */
    size_t fragment_capacity;
    struct overlays *overlays; /* the same */
    nanos clock;
    struct flow_stats stats;
};

enum intake_result {
    INTAKE_ARRIVAL,
    INTAKE_JOINED, /* an arrival whose payload is valid only until the next call */
    INTAKE_NOTHING,
    INTAKE_UNKNOWN_LINK,
};

static inline uint32_t flow_hash(const struct hash_key *key, const struct ip *a, uint16_t a_port,
                                 const struct ip *b, uint16_t b_port) {
    return (uint32_t)(keyed_endpoint(key, a, a_port) + keyed_endpoint(key, b, b_port));
}

static inline bool has_port(const struct segment *segment, uint16_t port) {
    return segment->source_port == port || segment->destination_port == port;
}

void intake_init(struct intake *intake, size_t memory);
void intake_free(struct intake *intake);
enum intake_result intake_read(struct intake *intake, const struct packet *packet,
                               struct arrival *out);
struct flow_stats intake_stats(const struct intake *intake);
uint32_t segment_shard(const struct segment *segment); /* as packet_shard() */

/* In place of flows_add(), for packets that the caller's own intake has read. */
void flows_take(struct flows *flows, const struct arrival *const *arrivals, size_t count);
