/* Follows a TCP connection's sequence numbers, and hands its payload to the readers. */
#include "sensor/network/flows/buffers.h"
#include "sensor/network/flows/bypass.h"
#include "sensor/network/flows/dialogue.h"
#include "sensor/network/flows/extra.h"
#include "sensor/network/flows/lifetime.h"
#include "sensor/network/flows/messages.h"
#include "sensor/network/flows/meter.h"
#include "sensor/network/flows/report.h"
#include "sensor/network/flows/transport.h"

enum { LONGEST_JUMP = 1 << 24 }; /* further than this, the numbers are another connection's */

static enum side guess_sender(const struct segment *segment) {
    if (segment->tcp_flags & TCP_SYN)
        return segment->tcp_flags & TCP_ACK ? SERVER : CLIENT;
    return segment->source_port < segment->destination_port ? SERVER : CLIENT;
}

/* Whether a SYN opens another connection on the same ports. */
static bool begins_anew(const struct flow *flow, enum side sender, const struct segment *segment) {
    if ((segment->tcp_flags & (TCP_SYN | TCP_ACK)) != TCP_SYN)
        return false;
    if (sender == SERVER) /* both ends may open at once */
        return (flow->flags & (FLOW_OPENED | FLOW_HAS_DATA)) != FLOW_OPENED;
    return segment->sequence + 1 != flow->start || both_sides_have(flow, SIDE_FINISHED);
}

static void read_from(struct flows *flows, struct flow *flow, uint32_t sequence,
                      enum flow_stage stage) {
    if (flow->extra)
        buffers_give_up(flows, flow);
    flow->start = flow->read_at = sequence;
    flow->stage = (uint8_t)stage;
    if (flow->extra)
        flow->extra->names = (struct stream){.at = sequence};
}

static void number_side(struct flows *flows, struct flow *flow, enum side side, uint32_t sequence) {
    flow->next[side] = sequence;
    if (side == CLIENT && flow->stage != STAGE_DONE) {
        bool from_start = flow->flags & FLOW_OPENED && !side_has(flow, side, SIDE_NUMBERED);
        read_from(flows, flow, sequence, from_start ? STAGE_MESSAGE : STAGE_SEARCH);
    }
    flow->flags |= (uint32_t)SIDE_NUMBERED << side;
}

/* Notes that a side has sent all before `sequence`, and `length` bytes from there. Returns how many
 * bytes that adds. One byte alone is no hole: a FIN takes a number too. */
static inline uint32_t advance(struct flows *flows, struct flow *flow, enum side side,
                               uint32_t sequence, uint32_t length) {
    int32_t hole = sequence_ahead(sequence, flow->next[side]);
    if (!side_has(flow, side, SIDE_NUMBERED) || hole > LONGEST_JUMP || hole < -LONGEST_JUMP) {
        if (length == 0 && side_has(flow, side, SIDE_NUMBERED))
            return 0;
        number_side(flows, flow, side, sequence);
        hole = 0;
    }
    int64_t added = (int64_t)hole + length;
    if (added <= (length == 0))
        return 0;
    if (hole > 0)
        flow->missing += MIN((uint32_t)hole, UINT32_MAX - flow->missing);
    flow->next[side] += (uint32_t)added;
    flow->bytes[side] += (uint64_t)added;
    return (uint32_t)added;
}

static uint16_t signature_of(const struct segment *segment) {
    uint64_t numbers = (uint64_t)segment->sequence << 32 | segment->acknowledged;
    uint64_t rest = (uint64_t)segment->ip_id << 48 | (uint64_t)segment->checksum << 32 |
                    (uint64_t)segment->length << 8 | segment->tcp_flags;
    return (uint16_t)fold_product(numbers ^ 0x9e3779b97f4a7c15, rest ^ 0xbf58476d1ce4e5b9) | 1;
}

static void follow_flags(struct flows *flows, struct flow *flow, enum side sender, uint8_t flags) {
    if (flags & TCP_SYN)
        flow->flags |= FLOW_OPENED;
    if (flags & (TCP_FIN | TCP_RST)) {
        flow->flags |=
            flags & TCP_RST ? on_both_sides(SIDE_FINISHED) : (uint32_t)SIDE_FINISHED << sender;
        if (both_sides_have(flow, SIDE_FINISHED))
            flow_wake_in(flows, flow, CLOSED_IDLE);
    }
}

/* Without a SYN the client was a guess. `decode` also follows a hello from the side that listened.
 */
static bool server_acts_as_client(const struct flows *flows, const struct flow *flow,
                                  struct cursor bytes) {
    return !(flow->flags & FLOW_NAMED) &&
           (!(flow->flags & FLOW_OPENED) || flows->interest.every_name) &&
           messages_surely_start(bytes);
}

/* Of a flow that has shown its name and is no database's, at most further requests are read. */
static inline bool is_read(const struct flow *flow, enum side sender) {
    uint32_t decided = FLOW_NAMED | FLOW_NO_DATABASE;
    return (flow->flags & (decided | FLOW_AWAITS_PROXY)) != decided ||
           (sender == CLIENT && flow->stage != STAGE_DONE);
}

static enum side read_payload(struct flows *flows, struct flow *flow, enum side sender,
                              const struct arrival *arrival, bool outgrows_first) {
    const struct segment *segment = &arrival->segment;
    struct chunk chunk = {segment->sequence + ((segment->tcp_flags & TCP_SYN) != 0),
                          segment->length - segment->captured, segment_payload(segment),
                          arrival->ref};
    if (sender == SERVER && server_acts_as_client(flows, flow, chunk.bytes)) {
        flow_turn_around(flows, flow, &arrival->ref);
        read_from(flows, flow, chunk.sequence, STAGE_MESSAGE);
        sender = CLIENT;
    } else if (outgrows_first && flow->read_at != flow->start && flow->protocol != PROTOCOL_DNS) {
        read_from(flows, flow, chunk.sequence, STAGE_MESSAGE);
    }
    if (sender == SERVER && (flow->flags & FLOW_AWAITS_PROXY))
        messages_take_proxy_reply(flows, flow, chunk.bytes);
    if (sender == CLIENT && flow->stage != STAGE_DONE)
        messages_take(flows, flow, &chunk);
    if (flow->protocol == PROTOCOL_DNS ||
        (flows->interest.config->asset_count && !(flow->flags & FLOW_NO_DATABASE)))
        dialogue_take(flows, flow, sender, &chunk);
    if (flow->extra)
        extra_update(flows, flow);
    return sender;
}

static struct flow *find_flow(struct flows *flows, const struct arrival *arrival,
                              struct flow *guess, enum side *sender) {
    const struct segment *segment = &arrival->segment;
    struct flow *flow = flow_table_find(&flows->table, arrival->hash, guess, segment, sender);
    if (flow && !begins_anew(flow, *sender, segment))
        return flow;
    if (flow)
        flow_end(flows, flow);
    *sender = guess_sender(segment);
    flow = flow_begin(flows, arrival, *sender);
    flow->protocol = flow->ports[SERVER] == DNS_PORT ? PROTOCOL_DNS : PROTOCOL_NONE;
    flows->stats.flows++;
    return flow;
}

/* What one side acknowledges, the other has sent, even where the capture lacks it. */
static void follow_acknowledgment(struct flows *flows, struct flow *flow, enum side other,
                                  const struct arrival *arrival) {
    flow->flags |= FLOW_ACKED;
    if (!(flow->flags & (FLOW_ANSWERED | FLOW_TUNNELLED)))
        flow_note_answer(flows, flow);
    uint32_t unseen = advance(flows, flow, other, arrival->segment.acknowledged, 0);
    if (unseen && (flow->flags & FLOW_METERED))
        meter_add(flows, flow, other, unseen, arrival->ref.time);
    if (unseen)
        flow_note_change(flows, flow);
}

void tcp_take(struct flows *flows, const struct arrival *arrival, struct flow *guess) {
    const struct segment *segment = &arrival->segment;
    enum side sender;
    struct flow *flow = find_flow(flows, arrival, guess, &sender);
    if (flow->flags & FLOW_BYPASSED)
        bypass_before_packet(flows, flow, arrival->ref.time);
    uint16_t signature = signature_of(segment);
    bool repeated = flow->signature[sender] == signature && flows->second - flow->last_heard <= 1;
    flow->signature[sender] = signature;
    flow_hear(flows, flow, sender, arrival);
    follow_flags(flows, flow, sender, segment->tcp_flags);
    if (segment->tcp_flags & TCP_RST)
        return;
    if (segment->tcp_flags & TCP_ACK)
        follow_acknowledgment(flows, flow, !sender, arrival);

    uint32_t sequence = segment->sequence + ((segment->tcp_flags & TCP_SYN) != 0);
    uint32_t added = advance(flows, flow, sender, sequence, segment->length);
    if (!added && repeated) {
        flows->stats.duplicates++;
    } else if (!added && segment->length && flow->missing) {
        flow->missing -= MIN(flow->missing, segment->length);
        flows->stats.reordered++;
    }
    if (segment->length) {
        if (!(flow->flags & (FLOW_HAS_DATA | FLOW_OPENED)))
            flow_wake_in(flows, flow, NAMING_CHANCE);
        flow->flags |= FLOW_HAS_DATA;
        /* A longer segment at the first byte wins, also over one that was a whole message. */
        bool outgrows_first =
            added && added < segment->length && sender == CLIENT && sequence == flow->start;
        if (outgrows_first || is_read(flow, sender))
            sender = read_payload(flows, flow, sender, arrival, outgrows_first);
    }
    if (added && (flow->flags & FLOW_METERED))
        meter_add(flows, flow, sender, added, arrival->ref.time);
    if (added)
        flow_note_change(flows, flow);
    if (flows->bypass)
        bypass_review(flows, flow, arrival->ref.time);
}
