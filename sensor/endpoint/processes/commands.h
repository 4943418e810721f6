/* The facts of a process: that it is an agent, what its command does, and that it ended. */
#pragma once
#include "sensor/endpoint/processes/types.h"

void process_report(struct tracker *tracker, struct process *process);
/* A later listing shows that an agent still runs. */
void process_report_listing(struct tracker *tracker, struct process *process,
                            struct citation cited);
