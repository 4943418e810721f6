/* Makes facts of what an agent says of itself. They name their agent and run, so they need no
 * process tree. They show no exit and no coverage, and so can never clear a session or a blind
 * spot. */
#pragma once
#include "sensor/endpoint/processes/types.h"

void telemetry_observe(struct tracker *tracker, struct identity host, const struct event *event);
