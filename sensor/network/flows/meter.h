/* Measures the turns of a flow that may be a provider's. */
#pragma once
#include "sensor/network/flows/state.h"

void meter_start(struct flows *flows, struct flow *flow);
void meter_add(struct flows *flows, struct flow *flow, enum side side, uint32_t bytes, nanos time);
void meter_visit(struct flows *flows, struct flow *flow); /* when its timer runs */
void meter_stop(struct flows *flows, struct flow *flow);
