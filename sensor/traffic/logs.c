/* Another sensor's log lines, restated as what our own packet threads would have observed. */
#include "parsers/base/text.h"
#include "sensor/traffic/state.h"

static enum protocol protocol_named(const char *name) {
    for (enum protocol protocol = PROTOCOL_DNS; protocol <= PROTOCOL_REDIS; protocol++)
        if (text_equal(protocol_name(protocol), name))
            return protocol;
    return PROTOCOL_NONE;
}

static struct cursor cursor_of_text(const char *text) {
    return cursor_of(text, strlen(text));
}

static uint32_t connection_flags(const struct rules *rules, const struct event_net *net,
                                 enum protocol protocol) {
    if (protocol == PROTOCOL_TLS || protocol == PROTOCOL_QUIC)
        return !net->name || rules_is_cover_name(rules, net->name, strlen(net->name))
                   ? FLOW_NAME_HIDDEN
                   : 0;
    if (text_equal(net->method, "CONNECT"))
        return FLOW_TUNNELLED;
    return net->method && net->path &&
                   rules_is_inference(rules, cursor_of_text(net->method), cursor_of_text(net->path),
                                      net->server.port)
               ? FLOW_INFERENCE
               : 0;
}

void traffic_read_log(struct traffic *traffic, const struct event *event) {
    const struct event_net *net = &event->net;
    if (!ip_is_known(net->client.ip))
        return;
    struct observation observation = {.kind = OBSERVED_PRESENCE,
                                      .time = event->time,
                                      .source = event->source,
                                      .record = event->record,
                                      .seen_at = event->time,
                                      .transport = net->transport,
                                      .client = net->client,
                                      .server = net->server,
                                      .flow_start = event->time,
                                      .protocol = protocol_named(net->protocol),
                                      .name = net->name,
                                      .ja4 = net->ja4,
                                      .answers = net->answers,
                                      .answer_count = net->answer_count,
                                      .lease_length = net->lease_length};
    traffic_observe(traffic, &observation);
    if (event->kind == EVENT_NET_LEASE) {
        observation.kind = OBSERVED_LEASE;
        /* A log that omits the length does not mean that the lease was given up. */
        observation.lease_length = net->lease_length ? net->lease_length : DAY;
    } else if (event->kind == EVENT_NET_LOOKUP) {
        observation.kind = OBSERVED_ANSWER;
        observation.protocol = PROTOCOL_DNS;
    } else {
        observation.kind = OBSERVED_CONNECTION;
        observation.flags = connection_flags(traffic->policy->rules, net, observation.protocol);
    }
    traffic_observe(traffic, &observation);
}
