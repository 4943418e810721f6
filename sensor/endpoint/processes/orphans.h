/* Processes whose parent is unknown or gone, and which may be an agent's. Their acts count for
 * nobody, so the agent's session must say that its ancestry is broken. */
#pragma once
#include "sensor/endpoint/processes/types.h"

/* The running agent that the process may descend from, or NULL. It must have no known lineage. */
struct process *orphan_suspect(struct tracker *tracker, const struct process *process);
