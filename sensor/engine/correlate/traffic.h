/* Whose session a connection, lookup, statement or loop belongs to, and which signals it gives. */
#pragma once
#include "sensor/engine/correlate/sessions.h"

/* Gives traffic to an agent's session, or leaves it. */
void traffic_place(struct grouping *grouping, struct linked_fact *linked);
/* Gives what was left to the agent of a loop, the agentless session or the inventory. */
void traffic_place_leftover(struct grouping *grouping, struct linked_fact *linked);
