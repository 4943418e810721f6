#include "sensor/network/flows/bypass.h"

#include "sensor/network/flows/bypass_entry.h"
#include "sensor/network/flows/interest.h"

enum {
    HOLDER_IDLE = 2,     /* seconds, after which a busier flow may take an entry */
    WORTHWHILE = 2048,   /* bytes; most unnamed flows end before that */
    STAMP_MARGIN = 16,   /* 1 ms, between the filter's clock and a packet's timestamp */
    STAMP_SPAN = 1 << 24 /* 18 minutes; stamps further apart have wrapped */
};

/* The kernel writes these fields at any moment. */
#define SHARED(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)

static uint32_t stamp_of(nanos time) {
    return (uint32_t)(time >> BYPASS_STAMP_SHIFT);
}

static bool is_at_or_after(uint32_t stamp, uint32_t other) {
    return stamp - other < STAMP_SPAN;
}

static struct bypass_entry *entry_of(const struct flows *flows, const struct flow *flow) {
    __u64 ips[2][2];
    memcpy(ips, flow->ips, sizeof ips);
    uint32_t hash = bypass_hash(ips[CLIENT], flow->ports[CLIENT], ips[SERVER], flow->ports[SERVER]);
    return &flows->bypass[hash & flows->bypass_mask];
}

/* What comes next on these ports may be something else than what came before. */
static bool is_read_by_port(uint16_t port) {
    return port == DNS_PORT || port == MDNS_PORT || port == LLMNR_PORT ||
           port == DHCP_SERVER_PORT || packet_is_tunnel_port(port);
}

static enum bypass_mode datagram_mode(const struct flow *flow) {
    bool named = flow->flags & FLOW_NAMED;
    bool over = named ? flow->stage == STAGE_MESSAGE
                      : flow->protocol == PROTOCOL_NONE && flow->ports[SERVER] != QUIC_PORT;
    if (!over || flow->extra || is_read_by_port(flow->ports[CLIENT]) ||
        is_read_by_port(flow->ports[SERVER]))
        return BYPASS_OFF;
    return BYPASS_DATAGRAMS;
}

static enum bypass_mode stream_mode(const struct flows *flows, const struct flow *flow) {
    bool may_be_database = flows->interest.config->asset_count && !(flow->flags & FLOW_NO_DATABASE);
    if (may_be_database || !(flow->flags & (FLOW_NAMED | FLOW_OPENED)) ||
        !both_sides_have(flow, SIDE_NUMBERED) || both_sides_have(flow, SIDE_FINISHED))
        return BYPASS_OFF;
    if (flow->stage == STAGE_DONE)
        return BYPASS_STREAM;
    bool searching = flow->stage == STAGE_SEARCH && flow->probes > EARLY_SEGMENTS && !flow->extra;
    return searching ? BYPASS_OPAQUE : BYPASS_REPLIES;
}

/* A flow with no name is reported, since DNS may name it later. That needs its bytes alone. */
static enum bypass_mode mode_of(const struct flows *flows, const struct flow *flow) {
    uint32_t flags = flow->flags;
    if ((flags & (FLOW_METERED | FLOW_OF_PROVIDER | FLOW_AWAITS_PROXY | FLOW_NEVER_BYPASSED)) ||
        flow->protocol == PROTOCOL_DNS || flows->interest.every_name ||
        flows->interest.every_connection)
        return BYPASS_OFF;
    if (flags & FLOW_NAMED ? flags & FLOW_REPORTED
                           : flow->bytes[CLIENT] + flow->bytes[SERVER] < WORTHWHILE)
        return BYPASS_OFF;
    /* The first packet of the other side must still be noted. */
    if (!side_has(flow, CLIENT, SIDE_SEEN) ||
        (!(flags & FLOW_ANSWERED) && flow->transport == TRANSPORT_TCP))
        return BYPASS_OFF;
    return flow->transport == TRANSPORT_TCP ? stream_mode(flows, flow) : datagram_mode(flow);
}

static uint32_t take_count(struct bypass_entry *entry, struct flow *flow, enum side side) {
    if (flow->transport == TRANSPORT_UDP)
        return __atomic_exchange_n(&entry->next[side], 0, __ATOMIC_RELAXED);
    uint32_t added = (uint32_t)MAX(sequence_ahead(SHARED(entry->next[side]), flow->next[side]), 0);
    if (added && side == CLIENT && flow->read_at == flow->next[side])
        flow->read_at += added; /* what was dropped started no message */
    flow->next[side] += added;
    return added;
}

static void take_counts(struct flows *flows, struct bypass_entry *entry, struct flow *flow) {
    for (enum side side = CLIENT; side <= SERVER; side++) {
        uint32_t added = take_count(entry, flow, side);
        flow->bytes[side] += added;
        if (added)
            flow_note_change(flows, flow);
    }
}

/* Packets of this second are still to come, and one of them may be the first of an hour. */
static void take_time(const struct flows *flows, struct bypass_entry *entry, struct flow *flow) {
    flow->last_heard = MAX(flow->last_heard, MIN(SHARED(entry->heard), flows->second - 1));
}

void bypass_before_packet(struct flows *flows, struct flow *flow, nanos time) {
    struct bypass_entry *entry = entry_of(flows, flow);
    if (is_at_or_after(entry->armed, stamp_of(time) + 1))
        return;
    entry->armed = stamp_of(time); /* so that it never wraps */
    take_counts(flows, entry, flow);
}

void bypass_before_timer(struct flows *flows, struct flow *flow) {
    struct bypass_entry *entry = entry_of(flows, flow);
    take_counts(flows, entry, flow);
    take_time(flows, entry, flow);
}

void bypass_release(struct flows *flows, struct flow *flow) {
    struct bypass_entry *entry = entry_of(flows, flow);
    __atomic_store_n(&entry->mode, BYPASS_OFF, __ATOMIC_SEQ_CST);
    bypass_before_timer(flows, flow);
    entry->place = 0;
    flow->flags &= ~(uint32_t)FLOW_BYPASSED;
}

void bypass_release_all(struct flows *flows) {
    for (size_t i = 0; flows->bypass && i < flows->table.used; i++) {
        struct flow *flow = &flows->table.flows[i];
        if (flow->transport && (flow->flags & FLOW_BYPASSED))
            bypass_release(flows, flow);
    }
}

/* The kernel is ahead of this thread. It may have seen these ports close and open again. */
static bool is_disturbed(struct bypass_entry *entry, nanos time) {
    return is_at_or_after(__atomic_load_n(&entry->disturbed, __ATOMIC_SEQ_CST),
                          stamp_of(time) - STAMP_MARGIN);
}

static void arm(struct flows *flows, struct bypass_entry *entry, struct flow *flow,
                enum bypass_mode mode, nanos time) {
    memcpy(entry->ips, flow->ips, sizeof entry->ips);
    memcpy(entry->ports, flow->ports, sizeof entry->ports);
    for (enum side side = CLIENT; side <= SERVER; side++)
        entry->next[side] = flow->transport == TRANSPORT_TCP ? flow->next[side] : 0;
    entry->heard = flow->last_heard;
    entry->place = (uint32_t)(flow - flows->table.flows) + 1;
    entry->armed = stamp_of(MAX(time, flows->wall_clock));
    flow->flags |= FLOW_BYPASSED;
    uint32_t sides = both_sides_have(flow, SIDE_SEEN) ? 0 : BYPASS_CLIENT_ONLY;
    __atomic_store_n(&entry->mode, mode | sides, __ATOMIC_SEQ_CST);
    if (is_disturbed(entry, time))
        bypass_release(flows, flow);
}

/* The kernel may be at work on the holder's packet, so the newcomer waits for its next. */
static void contest(struct flows *flows, struct bypass_entry *entry) {
    if (SHARED(entry->mode) == BYPASS_OFF || SHARED(entry->heard) + HOLDER_IDLE <= flows->second)
        bypass_release(flows, &flows->table.flows[entry->place - 1]);
}

void bypass_review(struct flows *flows, struct flow *flow, nanos time) {
    enum bypass_mode mode = mode_of(flows, flow);
    if (mode == BYPASS_OFF && !(flow->flags & FLOW_BYPASSED))
        return;
    struct bypass_entry *entry = entry_of(flows, flow);
    if (flow->flags & FLOW_BYPASSED) {
        if (mode != BYPASS_OFF && (SHARED(entry->mode) & ~(uint32_t)BYPASS_CLIENT_ONLY) == mode)
            return;
        bypass_release(flows, flow);
    }
    if (mode == BYPASS_OFF || is_disturbed(entry, time))
        return;
    if (entry->place)
        contest(flows, entry);
    else if (!(flow->flags & FLOW_NAMED) && flow_is_watched(flows, flow))
        flow->flags |= FLOW_NEVER_BYPASSED;
    else
        arm(flows, entry, flow, mode, time);
}
