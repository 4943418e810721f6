/* Turns what is known of a flow into observations. */
#include "parsers/wire/ja4.h"
#include "sensor/flows/state.h"

struct observation observation_at(const struct flows *flows, enum observation_kind kind,
                                  const struct mark *mark) {
    return (struct observation){.kind = kind,
                                .time = mark->time,
                                .source = mark->source,
                                .record = mark->record,
                                .seen_at = flows->clock,
                                .order = flows->order};
}

struct observation observation_of(const struct flows *flows, enum observation_kind kind,
                                  const struct flow *flow, const struct mark *mark) {
    struct observation observation = observation_at(flows, kind, mark);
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

static bool any_name_is_wanted(const struct flows *flows, const struct flow *flow) {
    return flows->interest.every_name || flows->interest.every_connection ||
           (flow->flags & FLOW_REPORTED) || flow_is_watched(flows, flow);
}

bool name_is_wanted(struct flows *flows, const struct flow *flow, const struct host_name *name) {
    return judge_name(flows, name) || any_name_is_wanted(flows, flow);
}

static void report_naming(struct flows *flows, struct flow *flow, const struct naming *naming) {
    const char *name = naming->name->length ? naming->name->text : NULL;
    uint32_t digest = (uint32_t)hash_text(2U * naming->protocol + naming->inference, name);
    if ((flow->flags & FLOW_REPORTED) && flow->last_name == digest)
        return;
    flow->last_name = digest;
    flow->flags |= FLOW_REPORTED;
    struct observation observation =
        observation_of(flows, OBSERVED_CONNECTION, flow, &naming->mark);
    char ja4[JA4_SIZE], alpn[TLS_ALPN_SIZE];
    observation.name = name;
    observation.flags |= naming->inference ? FLOW_INFERENCE : 0;
    if (naming->hello)
        observation.alpn = tls_hello_alpn(naming->hello, alpn);
    if (naming->hello && flows->interest.every_name && tls_hello_has_ech(naming->hello))
        observation.flags |= FLOW_OFFERS_ECH;
    if (naming->whole_hello)
        observation.ja4 = ja4_fingerprint(naming->hello, flow->transport, ja4);
    flows->observe(flows->context, &observation);
}

void report_name(struct flows *flows, struct flow *flow, const struct naming *naming) {
    bool has_name = naming->name->length > 0;
    unsigned verdict = has_name ? judge_name(flows, naming->name) : 0;
    bool hidden = naming->hello && (!has_name || (verdict & NAME_IS_COVER));
    bool tunnel_named_it = hidden && (flow->flags & FLOW_TUNNELLED);
    flow->protocol = (uint8_t)naming->protocol;
    flows->stats.names += has_name;
    if (tunnel_named_it ? !flows->interest.every_name : !has_name && !hidden && !naming->inference)
        return;
    flows->stats.names_hidden += hidden;
    flow->flags &= ~(uint32_t)(FLOW_NAME_LOST | FLOW_NAME_HIDDEN);
    flow->flags |= FLOW_NAMED | (hidden ? FLOW_NAME_HIDDEN : 0);
    if (naming->inference || (verdict & NAME_OF_PROVIDER))
        flow->flags |= FLOW_OF_PROVIDER;
    if (flow->flags & (FLOW_OF_PROVIDER | FLOW_NAME_HIDDEN))
        meter_start(flows, flow);
    if (hidden || naming->inference || verdict || any_name_is_wanted(flows, flow))
        report_naming(flows, flow, naming);
    else
        flow_rest(flows, flow);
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

void report_presence(struct flows *flows, const struct ip *client, const struct mark *mark) {
    if (!ip_is_known(*client) || ip_is_multicast(*client))
        return;
    struct observation observation = observation_at(flows, OBSERVED_PRESENCE, mark);
    observation.client.ip = *client;
    flows->observe(flows->context, &observation);
}
