/* File actions that would give a signal if an agent took them. */
#pragma once
#include "sensor/endpoint/processes/types.h"

void file_observe(struct tracker *tracker, struct source *source, const struct event *event,
                  struct process *process);
void file_report(struct tracker *tracker, struct act *act);
