/* How long a host remembers its processes and acts, and what goes first when memory is short. */
#pragma once
#include "sensor/endpoint/processes/types.h"

/* Brings the tracker back within its memory, after `host` has grown. */
void retention_enforce(struct tracker *tracker, struct host *host);
/* Forgets the group's hosts, none of which may be dirty. */
void retention_drop(struct tracker *tracker, struct group *group);
