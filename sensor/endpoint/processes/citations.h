/* The paths that citations point to, each kept once. A followed folder brings new paths for as long
 * as the sensor runs, so those that nothing cites any more are swept away. */
#pragma once
#include "sensor/endpoint/processes/types.h"

/* Whoever keeps the result must pass it to citation_keep() before each sweep. */
struct citation tracker_cite(struct tracker *tracker, const struct event *event);
void citation_keep(struct tracker *tracker, struct citation cited);
void citations_sweep(struct tracker *tracker); /* frees the paths not kept since the last sweep */
