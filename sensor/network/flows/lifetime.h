/* How flows begin, wait and end. A timer runs on a whole second of packet time that depends only on
 * its own flow, so what is reported does not depend on which thread has the flow. */
#pragma once
#include "sensor/network/flows/state.h"

struct flow *flow_begin(struct flows *flows, const struct arrival *arrival, enum side sender);
void flow_end(struct flows *flows, struct flow *flow);
/* Swaps the sides, once the one that was taken for the server has acted as a client. */
void flow_turn_around(struct flows *flows, struct flow *flow, const struct packet_ref *ref);
void flows_run_timers(struct flows *flows, nanos now);
