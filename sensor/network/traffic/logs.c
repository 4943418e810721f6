#include "sensor/network/traffic/logs.h"

#include "parsers/base/text.h"

static enum protocol protocol_named(const char *name) {
    for (enum protocol protocol = 0; protocol < PROTOCOLS; protocol++)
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

struct observation observation_of_log(const struct rules *rules, const struct event *event) {
    const struct event_net *net = &event->net;
    struct observation observation = {.time = event->time,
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
                                      .lease_length = net->lease_length,
                                      .bytes_out = net->bytes_sent,
                                      .bytes_in = net->bytes_received,
                                      .tool = event->tool,
                                      .user = net->user,
                                      .client_name = event->host.name};
    if (event->kind == EVENT_NET_LEASE) {
        observation.kind = OBSERVED_LEASE;
        /* A log that omits the length does not mean that the lease was given up. */
        observation.lease_length = net->lease_length ? net->lease_length : DAY;
    } else if (event->kind == EVENT_NET_LOOKUP) {
        observation.kind = OBSERVED_ANSWER;
        observation.protocol = PROTOCOL_DNS;
    } else if (event->kind == EVENT_NET_OPERATION) {
        observation.kind = OBSERVED_STATEMENT;
        observation.verb = event->operation.name;
        observation.object = event->operation.object;
        observation.result = event->operation.failed      ? STATEMENT_FAILED
                             : event->operation.succeeded ? STATEMENT_SUCCEEDED
                                                          : STATEMENT_ATTEMPTED;
    } else {
        observation.kind = OBSERVED_CONNECTION;
        observation.flags = connection_flags(rules, net, observation.protocol) |
                            (net->bytes_received ? FLOW_ANSWERED : 0);
    }
    return observation;
}
