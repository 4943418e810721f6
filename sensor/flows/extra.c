/* The buffers and turn meters of flows, each kind under its own cap. */
#include <stdlib.h>

#include "sensor/flows/state.h"

struct extra *extra_get(struct flow *flow) {
    if (!flow->extra && (flow->extra = malloc(sizeof *flow->extra)))
        *flow->extra = (struct extra){.flow = flow, .names.at = flow->read_at};
    return flow->extra;
}

static size_t buffer_memory(const struct flow *flow) {
    const struct extra *extra = flow->extra;
    const struct dialogue *dialogue = extra->dialogue;
    size_t memory = stream_memory(&extra->names) + (extra->http2 ? HTTP2_READER_MEMORY : 0);
    if (dialogue)
        memory += sizeof *dialogue + stream_memory(&dialogue->streams[CLIENT]) +
                  stream_memory(&dialogue->streams[SERVER]) +
                  (dialogue->database ? DATABASE_READER_MEMORY : 0);
    return memory || flow->stage == STAGE_CHUNKS ? memory + sizeof *extra : 0;
}

static bool has_hole(const struct extra *extra) {
    const struct dialogue *dialogue = extra->dialogue;
    return extra->names.pieces ||
           (dialogue && (dialogue->streams[CLIENT].pieces || dialogue->streams[SERVER].pieces));
}

static void leave_list(struct flows *flows, struct extra *extra) {
    *(extra->older ? &extra->older->newer : &flows->oldest) = extra->newer;
    *(extra->newer ? &extra->newer->older : &flows->newest) = extra->older;
}

static void join_list(struct flows *flows, struct extra *extra) {
    extra->older = flows->newest;
    extra->newer = NULL;
    *(flows->newest ? &flows->newest->newer : &flows->oldest) = extra;
    flows->newest = extra;
}

static void drop_finished_readers(struct flow *flow) {
    struct extra *extra = flow->extra;
    if (flow->stage == STAGE_DONE || flow->stage == STAGE_QUIC_HANDSHAKE)
        stream_clear(&extra->names);
    if (extra->http2 && flow->stage != STAGE_HTTP2) {
        http2_reader_free(extra->http2);
        extra->http2 = NULL;
    }
    if (extra->dialogue && extra->dialogue->database && (flow->flags & FLOW_NO_DATABASE)) {
        dialogue_free(extra->dialogue);
        extra->dialogue = NULL;
    }
}

void extra_settle(struct flows *flows, struct flow *flow) {
    struct extra *extra = flow->extra;
    if (!extra)
        return;
    drop_finished_readers(flow);
    if (extra->memory)
        leave_list(flows, extra);
    flows->buffer_memory -= extra->memory;
    extra->memory = buffer_memory(flow);
    flows->buffer_memory += extra->memory;
    if (extra->memory)
        join_list(flows, extra);

    if (!has_hole(extra))
        extra->hole_since = 0;
    else if (!extra->hole_since)
        extra->hole_since = flows->second + 1;
    if (extra->hole_since)
        flow_table_wake(&flows->table, flow, MAX(extra->hole_since + HOLE_WAIT, flows->second + 1));
    if (extra->names.held && flows->second < flow->last_heard + TAIL_WAIT)
        flow_table_wake(&flows->table, flow, flow->last_heard + TAIL_WAIT);

    flow->read_at = extra->names.at;
    if (!extra->memory && !(flow->flags & FLOW_METERED)) {
        free(extra);
        flow->extra = NULL;
    }
}

static void flush_streams(struct flows *flows, struct flow *flow) {
    struct reading reading = {flows, flow, CLIENT};
    stream_flush(&flow->extra->names, (struct stream_reader){messages_read, &reading});
    for (int side = CLIENT; flow->extra->dialogue && side <= SERVER; side++) {
        reading.side = (enum side)side;
        stream_flush(&flow->extra->dialogue->streams[side],
                     (struct stream_reader){dialogue_read, &reading});
    }
}

void extra_read_overdue(struct flows *flows, struct flow *flow) {
    struct extra *extra = flow->extra;
    struct reading reading = {flows, flow, CLIENT};
    if (flow->transport == TRANSPORT_UDP)
        quic_read_overdue(flows, flow);
    else if (extra->hole_since && flows->second >= extra->hole_since + HOLE_WAIT)
        flush_streams(flows, flow);
    else if (flows->clock - extra->names.mark.time >= SECOND)
        stream_remind(&extra->names, (struct stream_reader){messages_read, &reading});
    extra_settle(flows, flow);
}

void extra_give_up(struct flows *flows, struct flow *flow) {
    struct extra *extra = flow->extra;
    if (flow->transport == TRANSPORT_UDP)
        quic_read_overdue(flows, flow);
    else
        flush_streams(flows, flow);
    stream_clear(&extra->names);
    dialogue_free(extra->dialogue);
    extra->dialogue = NULL;
    if (flow->stage == STAGE_HTTP2 || flow->stage == STAGE_CHUNKS)
        flow->stage = STAGE_SEARCH;
    extra_settle(flows, flow);
}

void extras_evict(struct flows *flows) {
    while (flows->buffer_memory > flows->buffer_cap) {
        flows->stats.buffers_evicted++;
        extra_give_up(flows, flows->oldest->flow);
    }
}

/* A quarter of the meters is kept for providers, since anyone can open flows without a name. */
void meter_start(struct flows *flows, struct flow *flow) {
    if (flow->flags & FLOW_METERED)
        return;
    size_t cap = flow->flags & FLOW_OF_PROVIDER ? flows->meter_cap : flows->meter_cap / 4 * 3;
    if (flows->meters >= cap || !extra_get(flow)) {
        flows->stats.buffers_evicted++;
        return;
    }
    flow->extra->meter = (struct turn_meter){0};
    flow->extra->meter_due = NEVER_DUE;
    flow->flags |= FLOW_METERED;
    flows->meters++;
}

static void report_turn(struct flows *flows, struct flow *flow, const struct turn *turn) {
    report_unnamed(flows, flow);
    struct observation observation = observation_of(flows, OBSERVED_TURN, flow, &flow->first);
    observation.turn = *turn;
    flows->observe(flows->context, &observation);
}

/* The deadline mostly moves later, which the timer finds out when it runs. */
static void meter_wake(struct flows *flows, struct flow *flow) {
    nanos deadline = turn_meter_deadline(&flow->extra->meter);
    if (deadline > TIME_MAX)
        return;
    uint32_t due = (uint32_t)(MAX(deadline, flows->clock) / SECOND) + 1;
    if (due < flow->extra->meter_due) {
        flow->extra->meter_due = due;
        flow_table_wake(&flows->table, flow, due);
    }
}

static void end_silent_turn(struct flows *flows, struct flow *flow, nanos now) {
    struct turn turn;
    struct turn_meter *meter = &flow->extra->meter;
    if (turn_meter_deadline(meter) <= now && turn_meter_flush(meter, &turn))
        report_turn(flows, flow, &turn);
}

void meter_visit(struct flows *flows, struct flow *flow) {
    end_silent_turn(flows, flow, flows->clock);
    flow->extra->meter_due = NEVER_DUE;
    meter_wake(flows, flow);
}

void meter_add(struct flows *flows, struct flow *flow, enum side side, uint32_t bytes, nanos time) {
    struct turn turn;
    end_silent_turn(flows, flow, time);
    if (turn_meter_add(&flow->extra->meter, flow->protocol, side == CLIENT, bytes, time, &turn))
        report_turn(flows, flow, &turn);
    meter_wake(flows, flow);
}

void meter_stop(struct flows *flows, struct flow *flow) {
    if (!(flow->flags & FLOW_METERED))
        return;
    struct turn turn;
    if (turn_meter_flush(&flow->extra->meter, &turn))
        report_turn(flows, flow, &turn);
    flow->flags &= ~(uint32_t)FLOW_METERED;
    flows->meters--;
    extra_settle(flows, flow);
}
