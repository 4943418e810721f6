/* A host's containers, and which agent each belongs to. */
#pragma once
#include "sensor/endpoint/processes/types.h"

/* NULL where the event names no container. */
struct container *container_observe(struct tracker *tracker, struct source *source,
                                    const struct event *event);
void container_note_launch(struct tracker *tracker, struct process *root,
                           const struct finding *finding, nanos time);
/* Matches it against the rules. True if that changed which agent it is named after. */
bool container_recognise(struct tracker *tracker, struct container *container);
void container_report(struct tracker *tracker, struct container *container);
void container_release(struct container *container);
void launches_release(struct host *host, nanos horizon);
