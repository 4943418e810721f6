#include "sensor/network/flows/report.h"

struct observation observation_at(const struct flows *flows, enum observation_kind kind,
                                  const struct packet_ref *ref) {
    return (struct observation){.kind = kind,
                                .time = ref->time,
                                .source = ref->source,
                                .record = ref->record,
                                .seen_at = flows->clock,
                                .order = flows->order};
}

struct observation observation_of(const struct flows *flows, enum observation_kind kind,
                                  const struct flow *flow, const struct packet_ref *ref) {
    struct observation observation = observation_at(flows, kind, ref);
    observation.transport = flow->transport;
    observation.client = (struct endpoint){flow->ips[CLIENT], flow->ports[CLIENT]};
    observation.server = (struct endpoint){flow->ips[SERVER], flow->ports[SERVER]};
    observation.flow_start = flow->first.time;
    observation.protocol = flow->protocol;
    observation.flags = (flow->flags & PUBLIC_FLAGS) | (flow->missing ? FLOW_GAPS : 0);
    observation.bytes_out = flow->bytes[CLIENT];
    observation.bytes_in = flow->bytes[SERVER];
    return observation;
}

/* Whether bytes that could have held a name were sent and not read. */
static bool name_was_missed(const struct flow *flow) {
    if (flow->transport == TRANSPORT_UDP)
        return flow->flags & FLOW_NAME_LOST;
    return (flow->flags & FLOW_NAME_LOST) ||
           (flow->stage == STAGE_MESSAGE && flow->protocol == PROTOCOL_NONE && flow->bytes[CLIENT]);
}

void report_unnamed(struct flows *flows, struct flow *flow) {
    /* Stray acknowledgments and resets are no connection. */
    if ((flow->flags & (FLOW_NAMED | FLOW_REPORTED)) ||
        !(flow->flags & (FLOW_OPENED | FLOW_HAS_DATA)))
        return;
    bool missed = name_was_missed(flow);
    bool joined_late = !(flow->flags & FLOW_OPENED) &&
                       (flow->transport == TRANSPORT_TCP || flow->protocol == PROTOCOL_QUIC);
    flows->stats.names_lost += missed;
    flow->flags |= FLOW_REPORTED | (missed || joined_late ? FLOW_NAME_LOST : 0);
    struct observation observation = observation_of(flows, OBSERVED_CONNECTION, flow, &flow->first);
    flows->observe(flows->context, &observation);
}

void report_progress(struct flows *flows, struct flow *flow) {
    flow->flags &= ~(uint32_t)FLOW_CHANGED;
    struct observation observation = observation_of(flows, OBSERVED_PROGRESS, flow, &flow->first);
    flows->observe(flows->context, &observation);
}

void report_presence(struct flows *flows, const struct ip *client, const struct packet_ref *ref) {
    if (!ip_is_known(*client) || ip_is_multicast(*client))
        return;
    struct observation observation = observation_at(flows, OBSERVED_PRESENCE, ref);
    observation.client.ip = *client;
    flows->observe(flows->context, &observation);
}
