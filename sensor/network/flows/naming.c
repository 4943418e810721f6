#include "sensor/network/flows/naming.h"

#include "parsers/wire/ja4.h"
#include "sensor/network/flows/interest.h"
#include "sensor/network/flows/meter.h"
#include "sensor/network/flows/report.h"

/* For a flow that is named and of no interest. */
static void flow_rest(struct flows *flows, struct flow *flow) {
    if (!flow->extra)
        flow_table_set_timer(&flows->table, flow, flows->second + idle_limit(flow));
}

static bool any_name_is_wanted(const struct flows *flows, const struct flow *flow) {
    return flows->interest.every_name || flows->interest.every_connection ||
           (flow->flags & FLOW_REPORTED) || flow_is_watched(flows, flow);
}

bool name_is_wanted(struct flows *flows, const struct flow *flow, const struct host_name *name) {
    return judge_name(flows, name) || any_name_is_wanted(flows, flow);
}

static void report_naming(struct flows *flows, struct flow *flow, const struct flow_name *naming) {
    const char *name = naming->name->length ? naming->name->text : NULL;
    uint32_t digest = (uint32_t)hash_text(2U * naming->protocol + naming->inference, name);
    if ((flow->flags & FLOW_REPORTED) && flow->last_name == digest)
        return;
    flow->last_name = digest;
    flow->flags |= FLOW_REPORTED;
    struct observation observation = observation_of(flows, OBSERVED_CONNECTION, flow, &naming->ref);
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

/* Only a feed can say that an agent called it, so without feeds the name is of no use. */
static void report_other_name(struct flows *flows, struct flow *flow,
                              const struct flow_name *naming) {
    if (flows->interest.presence) {
        struct observation observation = observation_of(flows, OBSERVED_NAME, flow, &naming->ref);
        observation.name = naming->name->text;
        flows->observe(flows->context, &observation);
    }
    flow_rest(flows, flow);
}

/* Of a hello that adds nothing to the name that its tunnel gave. */
static void report_fingerprint(struct flows *flows, struct flow *flow,
                               const struct flow_name *naming) {
    const struct host_name none = {0};
    struct flow_name unnamed = *naming;
    unnamed.name = &none;
    report_naming(flows, flow, &unnamed);
}

void report_name(struct flows *flows, struct flow *flow, const struct flow_name *naming) {
    bool has_name = naming->name->length > 0;
    unsigned verdict = has_name ? judge_name(flows, naming->name) : 0;
    bool hidden = naming->hello && (!has_name || (verdict & NAME_IS_COVER));
    bool tunnel_named_it = hidden && (flow->flags & FLOW_TUNNELLED);
    flow->protocol = (uint8_t)naming->protocol;
    flows->stats.names += has_name;
    if (tunnel_named_it && !flows->interest.every_name) {
        if (naming->whole_hello && (flow->flags & FLOW_REPORTED))
            report_fingerprint(flows, flow, naming);
        return;
    }
    if (!has_name && !hidden && !naming->inference)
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
        report_other_name(flows, flow, naming);
}
