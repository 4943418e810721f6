/* Lookups and sockets from feeds. Most sockets mean nothing until the wire names their connection,
 * so they wait here, and the wire's connections ask for them. */
#pragma once
#include "sensor/endpoint/processes/types.h"

void network_observe(struct tracker *tracker, struct source *source, const struct event *event,
                     struct process *process);
void network_report(struct tracker *tracker, struct act *act);
/* Takes the name that the wire showed for a connection. */
void network_note_name(struct tracker *tracker, const struct fact_net *net);
void network_release(struct tracker *tracker, struct act *act);
