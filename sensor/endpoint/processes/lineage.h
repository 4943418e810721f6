/* Whose work a process is: an agent's, a possible agent's, or that of an editor's user. */
#pragma once
#include "sensor/endpoint/processes/types.h"

struct lineage lineage_of(struct tracker *tracker, struct process *process); /* accepts NULL */
/* As it holds for an act at `time`: empty for a person's work, or long after the agent ended.
 * Where one of the agent's own processes has outlived the root, that daemon is the root. */
struct lineage lineage_at(struct tracker *tracker, struct process *process, nanos time);
/* The process itself or, for a fork, the ancestor whose program it runs. Accepts NULL. */
struct process *process_unforked(struct process *process);
const char *agent_of(struct process *process); /* the agent whose program it runs, or NULL */
void lineage_describe(const struct lineage *lineage, struct fact *fact);

static inline bool lineage_known(const struct lineage *lineage) {
    return lineage->root || lineage->box;
}

static inline bool lineage_is_agent(const struct lineage *lineage) {
    return lineage_known(lineage) && !(lineage->flags & (FACT_EDITOR | FACT_CANDIDATE));
}
