/* Loopback ports that some process of the host leads elsewhere, as `ssh -L` does. */
#pragma once
#include "sensor/endpoint/processes/types.h"

/* Keeps track of the process if it opens such a port. Only hosts with an agent need this. */
void forwards_note(struct tracker *tracker, struct process *process);
void forwards_note_exit(struct tracker *tracker, const struct process *process);
/* Those that are open at `time`, the newest first. They live in the tracker's scratch. */
struct forwards forwards_at(struct tracker *tracker, const struct host *host, nanos time);
bool process_opens_forward(const struct process *process);
