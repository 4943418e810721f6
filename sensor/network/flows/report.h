/* Turns what is known of a flow into observations. */
#pragma once
#include "sensor/network/flows/state.h"

struct observation observation_at(const struct flows *flows, enum observation_kind kind,
                                  const struct packet_ref *ref);
struct observation observation_of(const struct flows *flows, enum observation_kind kind,
                                  const struct flow *flow, const struct packet_ref *ref);
void report_unnamed(struct flows *flows, struct flow *flow); /* unless named or reported */
void report_progress(struct flows *flows, struct flow *flow);
void report_presence(struct flows *flows, const struct ip *client, const struct packet_ref *ref);

static inline uint64_t client_bit(const struct ip *client) {
    return keyed_address(&public_hash_key, client) % CLIENT_BITS;
}

static inline void note_presence(struct flows *flows, const struct ip *client,
                                 const struct packet_ref *ref) {
    uint64_t bit = client_bit(client);
    flows->client_bits[bit / 64] |= (uint64_t)1 << bit % 64;
    if (flows->interest.presence &&
        hash_set_add(&flows->present, keyed_address(&flows->key, client)))
        report_presence(flows, client, ref);
}

static inline void count_question(struct flows *flows, const struct arrival *arrival) {
    flows->stats.flows++;
    flows->stats.names++;
    note_presence(flows, &arrival->segment.source, &arrival->ref);
}

/* What every packet of a flow does. */
static inline void flow_hear(struct flows *flows, struct flow *flow, enum side sender,
                             const struct arrival *arrival) {
    if (flow->last_heard / 3600 != flows->second / 3600)
        note_presence(flows, &flow->ips[CLIENT], &arrival->ref);
    flow->last_heard = flows->second;
    flow->flags |= (uint32_t)SIDE_SEEN << sender;
    if (flow->vlan != arrival->segment.vlan)
        flow->flags |= FLOW_VLAN_MISMATCH;
}
