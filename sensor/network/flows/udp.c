/* Datagrams: DNS, DHCP and QUIC. */
#include "sensor/network/flows/bypass.h"
#include "sensor/network/flows/extra.h"
#include "sensor/network/flows/lifetime.h"
#include "sensor/network/flows/lookups.h"
#include "sensor/network/flows/meter.h"
#include "sensor/network/flows/naming.h"
#include "sensor/network/flows/quic_hello.h"
#include "sensor/network/flows/report.h"
#include "sensor/network/flows/transport.h"

enum { FIRST_FREE_PORT = 1024 };
enum { QUIC_FORM_BITS = 0xc0, QUIC_SHORT_FORM = 0x40, QUIC_LONG_FORM = 0x80 };

static enum side guess_sender(const struct segment *segment) {
    uint16_t port = segment->source_port;
    return port < FIRST_FREE_PORT && port < segment->destination_port ? SERVER : CLIENT;
}

/* Many senders leave the IP id and the checksum constant, so the payload's ends count too. */
static bool repeats_last(struct flows *flows, struct flow *flow, enum side sender,
                         const struct segment *segment) {
    uint64_t header =
        (uint64_t)segment->ip_id << 48 | (uint64_t)segment->checksum << 32 | segment->length;
    uint64_t ends[2] = {0};
    if (segment->captured >= sizeof *ends) {
        ends[0] = load64(segment->payload);
        ends[1] = load64(segment->payload + segment->captured - sizeof *ends);
    }
    uint32_t digest =
        (uint32_t)fold_product(ends[0] ^ header ^ 0x9e3779b97f4a7c15, ends[1] ^ 0xbf58476d1ce4e5b9);
    bool repeated = flow->next[sender] == digest && flows->second - flow->last_heard <= 1 &&
                    segment->captured == segment->length;
    flow->next[sender] = digest;
    flows->stats.duplicates += repeated;
    return repeated;
}

/* Most lookups need no flow. One that is reported gets one, so that its copies are not. */
static void take_lookup(struct flows *flows, const struct arrival *arrival,
                        const struct dns_message *message) {
    const struct segment *segment = &arrival->segment;
    const struct ip *client = message->response ? &segment->destination : &segment->source;
    const struct ip *server = message->response ? &segment->source : &segment->destination;
    if (!message->response)
        count_question(flows, arrival);
    if (!lookup_matters(flows, message, client, server))
        return;
    enum side sender;
    struct flow *flow = flow_table_find(&flows->table, arrival->hash, NULL, segment, &sender);
    if (!flow) {
        sender = message->response ? SERVER : CLIENT;
        flow = flow_begin(flows, arrival, sender);
        flow->flags |= FLOW_NAMED | on_both_sides(SIDE_FINISHED);
        flow->protocol = PROTOCOL_DNS;
    }
    if (!repeats_last(flows, flow, sender, segment))
        report_lookup(flows, flow, sender, message, &arrival->ref);
    flow_hear(flows, flow, sender, arrival);
}

/* Only a client's Initial opens with the client's keys, so that also tells the sides apart. */
static enum side read_initial(struct flows *flows, struct flow *flow, enum side sender,
                              const struct arrival *arrival) {
    struct tls_hello hello;
    struct cursor saved = sender == CLIENT ? quic_hello_saved(flow) : cursor_of(NULL, 0);
    enum parse_status status =
        quic_read_hello(flows->quic, saved, segment_payload(&arrival->segment), &hello);
    if (status == PARSE_OTHER)
        return sender;
    if (sender == SERVER)
        flow_turn_around(flows, flow, &arrival->ref);
    flow->flags |= FLOW_OPENED | FLOW_NAME_LOST;
    flow->protocol = PROTOCOL_QUIC;
    if (status == PARSE_NEED_MORE &&
        (!hello.name.length || name_is_wanted(flows, flow, &hello.name)))
        quic_hello_save(flows, flow, &arrival->ref);
    else if (status == PARSE_OK || hello.name.length)
        quic_hello_report(flows, flow, &hello, status == PARSE_OK, &arrival->ref);
    extra_update(flows, flow);
    return CLIENT;
}

static enum side read_datagram(struct flows *flows, struct flow *flow, enum side sender,
                               const struct arrival *arrival) {
    struct cursor bytes = segment_payload(&arrival->segment);
    uint8_t form = bytes.left ? bytes.at[0] & QUIC_FORM_BITS : 0;
    if (flow->stage == STAGE_QUIC_HANDSHAKE) {
        if (sender == CLIENT && !(form & QUIC_LONG_FORM))
            flow->stage = STAGE_MESSAGE;
        if (!flows->interest.every_name)
            return sender;
    }
    enum quic_kind kind = form & QUIC_LONG_FORM ? quic_kind_of(bytes) : QUIC_NONE;
    if (kind == QUIC_INITIAL && (sender == CLIENT || !(flow->flags & FLOW_OPENED)))
        sender = read_initial(flows, flow, sender, arrival);
    /* Joined late: DNS may still name it, and its turns still count. */
    if (flow->protocol == PROTOCOL_NONE &&
        (kind != QUIC_NONE || (form == QUIC_SHORT_FORM && flow->ports[SERVER] == QUIC_PORT))) {
        flow->protocol = PROTOCOL_QUIC;
        meter_start(flows, flow);
    }
    return sender;
}

static bool reads_as_dns(const struct segment *segment, struct dns_message *out) {
    if (dns_read_question(segment_payload(segment), out) != PARSE_OK)
        return false;
    return has_port(segment, DNS_PORT) || has_port(segment, MDNS_PORT) ||
           has_port(segment, LLMNR_PORT) || dns_is_certain(out);
}

static __attribute__((noinline)) void
take_datagram(struct flows *flows, const struct arrival *arrival, struct flow *guess) {
    const struct segment *segment = &arrival->segment;
    if (has_port(segment, DHCP_SERVER_PORT) && lease_take(flows, arrival))
        return;
    enum side sender;
    bool dns_port = has_port(segment, DNS_PORT);
    struct flow *flow =
        dns_port ? NULL : flow_table_find(&flows->table, arrival->hash, guess, segment, &sender);
    struct dns_message message;
    if ((!flow || flow->protocol == PROTOCOL_DNS || flow->protocol == PROTOCOL_NONE) &&
        reads_as_dns(segment, &message)) {
        take_lookup(flows, arrival, &message);
        return;
    }
    if (dns_port)
        flow = flow_table_find(&flows->table, arrival->hash, NULL, segment, &sender);
    if (!flow) {
        sender = guess_sender(segment);
        flow = flow_begin(flows, arrival, sender);
        flow->flags |= FLOW_HAS_DATA;
        flows->stats.flows++;
    }
    if (flow->flags & FLOW_BYPASSED)
        bypass_before_packet(flows, flow, arrival->ref.time);
    bool repeated = repeats_last(flows, flow, sender, segment);
    flow_hear(flows, flow, sender, arrival);
    if (repeated) { /* the kernel would count both copies, and DNS may yet name a provider */
        flow->flags |= flow->flags & FLOW_NAMED ? 0 : FLOW_NEVER_BYPASSED;
        return;
    }
    flow->bytes[sender] += segment->length;
    if (sender == SERVER && !(flow->flags & FLOW_ANSWERED))
        flow_note_answer(flows, flow);
    sender = read_datagram(flows, flow, sender, arrival);
    if (segment->length && (flow->flags & FLOW_METERED))
        meter_add(flows, flow, sender, segment->length, arrival->ref.time);
    flow_note_change(flows, flow);
    if (flows->bypass)
        bypass_review(flows, flow, arrival->ref.time);
}

void udp_take(struct flows *flows, const struct arrival *arrival, struct flow *guess) {
    if (!has_port(&arrival->segment, DNS_PORT) || !lookup_take_routine(flows, arrival))
        take_datagram(flows, arrival, guess);
}
