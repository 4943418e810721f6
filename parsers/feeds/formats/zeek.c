/* Zeek's dns, ssl, quic, http and dhcp logs, from JSON or from zeek_tsv.c. JSON does not name its
 * log and leaves out unset fields, so a record is told by the fields that it has. */
#include "parsers/feeds/formats.h"

static bool recognise(const struct value *record) {
    return value_at(record, "ts") && VALUE_ANY(record, "id.orig_h", "id_orig_h", "uids", "_path");
}

static const char *log_of(const struct value *record) {
    const char *path = TEXT_AT(record, "_path");
    if (path)
        return path;
    if (VALUE_ANY(record, "query", "trans_id"))
        return "dns";
    if (VALUE_ANY(record, "client_initial_dcid", "client_protocol"))
        return "quic";
    if (VALUE_ANY(record, "server_name", "resumed", "ssl_history"))
        return "ssl";
    if (value_at(record, "trans_depth") && VALUE_ANY(record, "host", "method") &&
        !VALUE_ANY(record, "call_id", "request_from")) /* SIP's */
        return "http";
    return VALUE_ANY(record, "assigned_addr", "msg_types") ? "dhcp" : NULL;
}

static void decode_lookup(struct decoder *decoder, const struct value *record,
                          struct event *event) {
    const char *query = TEXT_AT(record, "query");
    event->kind = EVENT_NET_LOOKUP;
    VALUE_EACH(answer, value_at(record, "answers"))
        event_add_answers(&decoder->arena, event, value_text(answer));
    if (query)
        decoder_emit_lookup(decoder, event, query);
    else
        decoder_skip(decoder, "a DNS message without a question");
}

static void decode_lease(struct decoder *decoder, const struct value *record, struct event *event) {
    const char *seconds = TEXT_AT(record, "lease_time");
    event->kind = EVENT_NET_LEASE;
    event->net = (struct event_net){
        .client.ip = field_ip(VALUE_ANY(record, "assigned_addr", "assigned_ip")),
        .name = field_name(&decoder->arena, TEXT_AT(record, "host_name", "client_fqdn")),
        .lease_length = field_lease_length(seconds),
    };
    if (ip_is_known(event->net.client.ip) && event->net.name)
        decoder_emit(decoder, event);
    else
        decoder_skip(decoder, SKIPPED_DHCP);
}

static void decode(struct decoder *decoder, const struct value *record) {
    struct event event = {.kind = EVENT_NET_CONNECTION,
                          .time = decoder_time(decoder, value_at(record, "ts"))};
    struct event_net *net = &event.net;
    net->client = field_endpoint(VALUE_ANY(record, "id.orig_h", "id_orig_h"),
                                 VALUE_ANY(record, "id.orig_p", "id_orig_p"));
    net->server = field_endpoint(VALUE_ANY(record, "id.resp_h", "id_resp_h"),
                                 VALUE_ANY(record, "id.resp_p", "id_resp_p"));
    const char *log = log_of(record), *version = TEXT_AT(record, "version");
    bool quic = text_equal(log, "quic");
    if (text_equal(log, "dns")) {
        net->transport = field_transport(value_at(record, "proto"));
        decode_lookup(decoder, record, &event);
    } else if (quic || text_equal(log, "ssl")) {
        net->ja4 = TEXT_AT(record, "ja4");
        quic = quic || (net->ja4 && *net->ja4 == 'q');
        net->protocol = quic ? "quic" : "tls";
        net->transport =
            quic || (version && text_starts(version, "DTLS")) ? TRANSPORT_UDP : TRANSPORT_TCP;
        net->name = field_name(&decoder->arena, TEXT_AT(record, "server_name"));
        decoder_emit(decoder, &event);
    } else if (text_equal(log, "http")) {
        net->protocol = "http";
        net->transport = TRANSPORT_TCP;
        event_set_request(&decoder->arena, &event, TEXT_AT(record, "method"),
                          TEXT_AT(record, "uri"), TEXT_AT(record, "host"));
        decoder_emit(decoder, &event);
    } else if (text_equal(log, "dhcp")) {
        decode_lease(decoder, record, &event);
    } else {
        decoder_skip(decoder, "a Zeek log other than dns, ssl, quic, http and dhcp");
    }
}

const struct feed_format zeek_format = {"zeek", recognise, decode};
