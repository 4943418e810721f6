#include "sensor/network/flows/lifetime.h"

#include "sensor/network/flows/buffers.h"
#include "sensor/network/flows/bypass.h"
#include "sensor/network/flows/meter.h"
#include "sensor/network/flows/report.h"

enum { VICTIMS_WEIGHED = 16 };

static void count_flow(struct flow_stats *stats, const struct flow *flow) {
    bool both_seen = both_sides_have(flow, SIDE_SEEN);
    stats->vlan_mismatches += (flow->flags & FLOW_VLAN_MISMATCH) != 0;
    if (flow->transport != TRANSPORT_TCP || !(flow->flags & FLOW_HAS_DATA))
        return;
    stats->tcp_flows++;
    stats->one_way_flows += !both_seen && (flow->flags & FLOW_ACKED);
    stats->no_syn_flows += !(flow->flags & FLOW_OPENED);
    stats->gaps += both_seen && flow->missing;
}

static void let_go(struct flows *flows, struct flow *flow) {
    if (flow->flags & FLOW_BYPASSED)
        bypass_release(flows, flow);
    if (flow->extra) {
        buffers_give_up(flows, flow);
        meter_stop(flows, flow);
    }
}

static void conclude(struct flows *flows, struct flow *flow) {
    let_go(flows, flow);
    flow->flags |= FLOW_ENDED;
    if (!(flow->flags & FLOW_REPORTED))
        report_unnamed(flows, flow);
    else if (flow->flags & (FLOW_CHANGED | FLOW_OF_PROVIDER))
        report_progress(flows, flow);
    count_flow(&flows->stats, flow);
}

void flow_end(struct flows *flows, struct flow *flow) {
    conclude(flows, flow);
    flow_table_remove(&flows->table, flow,
                      flow_hash(&flows->key, &flow->ips[CLIENT], flow->ports[CLIENT],
                                &flow->ips[SERVER], flow->ports[SERVER]));
}

void flows_finish(struct flows *flows) {
    flows->order = 0;
    for (size_t i = 0; flows->table.count && i < flows->table.used; i++)
        if (flows->table.flows[i].transport)
            conclude(flows, &flows->table.flows[i]);
    flow_table_clear(&flows->table);
}

/* A flood must not push out the flows that the sensor is there for. */
static unsigned worth(const struct flow *flow) {
    if (flow->flags & FLOW_OF_PROVIDER)
        return 2;
    return flow->extra || (flow->flags & FLOW_NAMED && flow->flags & FLOW_REPORTED);
}

static void evict(struct flows *flows) {
    struct flow *victim = flow_table_next_victim(&flows->table);
    for (int i = 1; i < VICTIMS_WEIGHED && worth(victim); i++) {
        struct flow *other = flow_table_next_victim(&flows->table);
        victim = worth(other) < worth(victim) ? other : victim;
    }
    if (victim->stage == STAGE_MESSAGE && (victim->flags & FLOW_ANSWERED))
        victim->flags |= FLOW_NAME_LOST;
    flows->stats.flows_evicted++;
    flow_end(flows, victim);
}

struct flow *flow_begin(struct flows *flows, const struct arrival *arrival, enum side sender) {
    struct flow *flow;
    while (!(flow = flow_table_add(&flows->table, arrival->hash)))
        evict(flows);
    const struct segment *segment = &arrival->segment;
    flow->ips[sender] = segment->source;
    flow->ips[!sender] = segment->destination;
    flow->ports[sender] = segment->source_port;
    flow->ports[!sender] = segment->destination_port;
    flow->transport = segment->transport;
    flow->vlan = segment->vlan;
    flow->first = arrival->ref;
    flow->last_heard = flows->second;
    flow_wake_in(flows, flow, NAMING_CHANCE + 1); /* this second has begun already */
    note_presence(flows, sender == CLIENT ? &segment->source : &segment->destination,
                  &arrival->ref);
    return flow;
}

void flow_turn_around(struct flows *flows, struct flow *flow, const struct packet_ref *ref) {
    let_go(flows, flow);
    const struct flow was = *flow;
    uint32_t of_client = SIDE_SEEN | SIDE_NUMBERED | SIDE_FINISHED;
    flow->flags &= FLOW_OPENED | FLOW_ACKED | FLOW_HAS_DATA | FLOW_VLAN_MISMATCH | FLOW_TIMED;
    flow->flags |= (was.flags & of_client) << 1 | (was.flags >> 1 & of_client);
    flow->flags |= was.bytes[CLIENT] ? FLOW_ANSWERED : 0;
    for (int side = CLIENT; side <= SERVER; side++) {
        flow->ips[side] = was.ips[!side];
        flow->ports[side] = was.ports[!side];
        flow->next[side] = was.next[!side];
        flow->signature[side] = was.signature[!side];
        flow->bytes[side] = was.bytes[!side];
    }
    flow->stage = STAGE_MESSAGE;
    flow_wake_in(flows, flow, NAMING_CHANCE + 1);
    note_presence(flows, &flow->ips[CLIENT], ref);
}

static void visit(void *context, struct flow *flow) {
    struct flows *flows = context;
    if (flow->flags & FLOW_BYPASSED)
        bypass_before_timer(flows, flow);
    uint32_t ends = flow->last_heard + idle_limit(flow);
    if (flows->second >= ends) {
        flow_end(flows, flow);
        return;
    }
    flow_table_wake(&flows->table, flow, ends);
    if ((flow->flags & FLOW_BYPASSED) && (flow->flags & FLOW_CHANGED))
        flow_wake_in(flows, flow, PROGRESS_EVERY); /* no packet may come to say that it went on */
    if (flow->extra && flow->extra->memory)
        buffers_read_overdue(flows, flow);
    if (flow->flags & FLOW_METERED)
        meter_visit(flows, flow);
    if (flow->flags & FLOW_CHANGED)
        report_progress(flows, flow);
    else if (flow->flags & (FLOW_NAMED | FLOW_REPORTED))
        return;
    else if (flows->clock - flow->first.time >= NAMING_CHANCE * SECOND)
        report_unnamed(flows, flow);
    else
        flow_wake_in(flows, flow, 1);
}

static void set_second(struct flows *flows, uint32_t second) {
    uint32_t hours = second / 3600 - flows->second / 3600;
    for (uint32_t i = 0; i < MIN(hours, 2); i++) {
        struct hash_set expired = flows->followed[1];
        hash_set_clear(&expired);
        flows->followed[1] = flows->followed[0];
        flows->followed[0] = expired;
        hash_set_clear(&flows->present);
    }
    flows->second = second;
    flows->clock = MAX(flows->clock, second * SECOND);
}

void flows_run_timers(struct flows *flows, nanos now) {
    uint32_t second = (uint32_t)(now / SECOND);
    flows->order = 0;
    while (flows->table.next_due <= second) {
        set_second(flows, flows->table.next_due);
        flow_table_visit_due(&flows->table, flows->second, visit, flows);
    }
    set_second(flows, second);
    flows->next_second = (second + 1) * SECOND;
}
