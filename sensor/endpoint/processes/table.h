/* Which records are about one process, and who its parent is. */
#pragma once
#include "sensor/endpoint/processes/types.h"

typedef void ancestor_fn(struct tracker *tracker, struct process *ancestor);

/* Records the event's process, and calls `seen` with each ancestor that the event names. NULL
 * where it names no process. */
struct process *process_observe(struct tracker *tracker, struct source *source,
                                const struct event *event, enum sighting sighting,
                                ancestor_fn *seen);
/* Adds a process whose facts an earlier run has stored. */
struct process *process_restore(struct tracker *tracker, struct source *source,
                                const struct event *event);
void process_enter(struct tracker *tracker, struct process *process, struct container *container);
void process_end(struct tracker *tracker, struct process *process, struct citation cited);
/* Matches it against the rules. True if that changed what it is taken for. */
bool process_recognise(struct tracker *tracker, struct process *process);
void programs_forget(struct tracker *tracker); /* once the rules have changed */
/* Looks for its parent again, which may be the program that it replaced by an exec. */
void process_link(struct tracker *tracker, struct process *process);
void process_changed(struct tracker *tracker, struct process *process);
void process_release(struct process *process);
