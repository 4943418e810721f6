/* Suricata's eve.json: dns (versions 1 to 3), tls, quic, http and dhcp records. */
#include "parsers/feeds/formats.h"

static bool recognise(const struct value *record) {
    return value_at(record, "event_type") && value_at(record, "timestamp") &&
           VALUE_ANY(record, "src_ip", "flow_id", "stats");
}

static void decode_lookup(struct decoder *decoder, const struct value *dns, struct event *event) {
    struct event_net *net = &event->net;
    if (net->client.port == DNS_PORT && net->server.port != DNS_PORT) {
        struct endpoint resolver = net->client; /* some versions log an answer as it travels */
        net->client = net->server;
        net->server = resolver;
    }
    event->kind = EVENT_NET_LOOKUP;
    event_add_answer(&decoder->arena, event, TEXT_AT(dns, "rdata"));
    VALUE_EACH(answer, value_at(dns, "answers"))
        event_add_answer(&decoder->arena, event, TEXT_AT(answer, "rdata"));
    VALUE_EACH(address, value_at(dns, "grouped.A"))
        event_add_answer(&decoder->arena, event, value_text(address));
    VALUE_EACH(address, value_at(dns, "grouped.AAAA"))
        event_add_answer(&decoder->arena, event, value_text(address));
    const struct value *queries = value_at(dns, "queries");
    VALUE_EACH(query, queries ? queries : dns)
        if (TEXT_AT(query, "rrname"))
            decoder_emit_lookup(decoder, event, TEXT_AT(query, "rrname"));
    decoder_skip(decoder, "a DNS message without a question");
}

static void remember_request(struct decoder *decoder, int64_t id, const char *name) {
    struct dhcp_request *request =
        &decoder->requests[decoder->request_count++ % REMEMBERED_REQUESTS];
    *request = (struct dhcp_request){.id = id};
    memcpy(request->name, name, strnlen(name, sizeof request->name - 1));
}

static const char *requested_name(const struct decoder *decoder, int64_t id) {
    for (size_t age = 1; age <= MIN(decoder->request_count, REMEMBERED_REQUESTS); age++) {
        const struct dhcp_request *request =
            &decoder->requests[(decoder->request_count - age) % REMEMBERED_REQUESTS];
        if (request->id == id)
            return request->name;
    }
    return NULL;
}

static void decode_lease(struct decoder *decoder, const struct value *dhcp, struct event *event) {
    int64_t id = value_number(value_at(dhcp, "id"), -1);
    const char *name = TEXT_AT(dhcp, "hostname");
    bool granted = value_holds(value_at(dhcp, "dhcp_type"), "ack");
    if (name && !granted && id >= 0)
        remember_request(decoder, id, name);
    event->kind = EVENT_NET_LEASE;
    event->net = (struct event_net){
        .client.ip = field_ip(value_at(dhcp, "assigned_ip")),
        .name = field_name(&decoder->arena, name ? name : requested_name(decoder, id)),
        .lease_length = field_lease_length(TEXT_AT(dhcp, "lease_time")),
    };
    if (granted && event->net.name && ip_is_known(event->net.client.ip))
        decoder_emit(decoder, event);
    else
        decoder_skip(decoder, SKIPPED_DHCP);
}

static void decode_hello(struct decoder *decoder, const struct value *hello, bool quic,
                         struct event *event) {
    const char *server_name = TEXT_AT(hello, "sni");
    event->net.protocol = quic ? "quic" : "tls";
    event->net.name = field_name(&decoder->arena, server_name);
    event->net.ja4 = TEXT_AT(hello, "ja4");
    /* QUIC gets a record for each handshake packet, in both directions. */
    if (quic && !server_name)
        decoder_skip(decoder, "a QUIC packet without a server name");
    else
        decoder_emit(decoder, event);
}

/* HTTP/2 has no Host header. */
static const char *host_of_request(const struct value *http) {
    const char *host = TEXT_AT(http, "hostname");
    VALUE_EACH(header, VALUE_ANY(http, "request_headers", "http2.request.headers"))
        if (!host && value_holds(value_at(header, "name"), ":authority"))
            host = TEXT_AT(header, "value");
    return host;
}

static void decode(struct decoder *decoder, const struct value *record) {
    struct event event = {.kind = EVENT_NET_CONNECTION,
                          .time = decoder_time(decoder, value_at(record, "timestamp"))};
    event.net.client = field_endpoint(value_at(record, "src_ip"), value_at(record, "src_port"));
    event.net.server = field_endpoint(value_at(record, "dest_ip"), value_at(record, "dest_port"));
    event.net.transport = field_transport(value_at(record, "proto"));
    const char *type = TEXT_AT(record, "event_type");
    const struct value *body = type ? value_at(record, type) : NULL;
    if (text_equal(type, "dns")) {
        decode_lookup(decoder, body, &event);
    } else if (text_equal(type, "tls") || text_equal(type, "quic")) {
        decode_hello(decoder, body, text_equal(type, "quic"), &event);
    } else if (text_equal(type, "http") || text_equal(type, "http2")) {
        body = body ? body : value_at(record, "http");
        event.net.protocol = value_at(body, "http2") ? "http2" : "http";
        event_set_request(&decoder->arena, &event, TEXT_AT(body, "http_method"),
                          TEXT_AT(body, "url"), host_of_request(body));
        decoder_emit(decoder, &event);
    } else if (text_equal(type, "dhcp")) {
        decode_lease(decoder, body, &event);
    } else {
        decoder_skip(decoder, "a Suricata record other than dns, tls, quic, http and dhcp");
    }
}

const struct feed_format suricata_format = {"suricata", recognise, decode};
