/* Gives up on bytes that a flow still waits for, and reads what it has. */
#pragma once
#include "sensor/network/flows/state.h"

void buffers_read_overdue(struct flows *flows, struct flow *flow);
void buffers_give_up(struct flows *flows, struct flow *flow); /* keeps the meter */
void buffers_evict(struct flows *flows); /* those that have waited longest, down to the cap */
