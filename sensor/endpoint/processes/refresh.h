/* Corrects the facts of hosts where a late record, or a new rule, changed something. */
#pragma once
#include "sensor/endpoint/processes/types.h"

void refresh_hosts(struct tracker *tracker); /* leaves none dirty */
