#include "sensor/network/flows/meter.h"

#include "sensor/network/flows/extra.h"
#include "sensor/network/flows/report.h"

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
    extra_update(flows, flow);
}
