/* Leaves a connection's packets in the kernel once reading them could change nothing but its byte
 * counts, which the kernel keeps meanwhile. See bypass_entry.h. */
#pragma once
#include "sensor/network/flows/state.h"

/* After each packet of a flow, if there is a table: arms, changes or releases its entry. */
void bypass_review(struct flows *flows, struct flow *flow, nanos time);
/* These are for a flow with FLOW_BYPASSED, and take over what the kernel has counted. */
void bypass_before_packet(struct flows *flows, struct flow *flow, nanos time);
void bypass_before_timer(struct flows *flows, struct flow *flow);
void bypass_release(struct flows *flows, struct flow *flow); /* its packets come again */
void bypass_release_all(struct flows *flows);
