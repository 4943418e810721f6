/* The MCP servers that an agent starts or calls, and the unlisted hosts that it calls itself. */
#pragma once
#include "sensor/endpoint/processes/types.h"

/* Call these between emit_begin() and emit_end(). */
void servers_emit_started(struct tracker *tracker, struct process *process,
                          const struct lineage *lineage);
/* `net` describes the act's connection, which goes to no listed provider. */
void servers_emit_called(struct tracker *tracker, const struct act *act, const struct fact_net *net,
                         const struct lineage *lineage);
