/* A cloud or a cluster sees its client behind a NAT, so its record of an operation cannot be routed
 * by address. This copies it to each host where an agent's command names the same object at that
 * time, whichever of the two comes first. The engine then joins them. */
#pragma once
#include "sensor/endpoint/processes/types.h"

void operations_note_command(struct tracker *tracker, const struct fact *command);
void operations_hear(struct tracker *tracker, const struct fact *operation);
void operations_expire(struct tracker *tracker, nanos horizon);
