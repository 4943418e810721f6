/* Makes an item's facts, and keeps the store in step when they change. */
#pragma once
#include "sensor/endpoint/processes/types.h"

/* Give all of an item's facts between emit_begin() and emit_end(); only changes go out. False
 * means that `basis` is as it was the last time, so there is nothing to do. */
bool emit_begin(struct tracker *tracker, struct item *item, uint64_t basis);
void emit_fact(struct tracker *tracker, const struct item *item, const struct fact *fact,
               enum audience audience);
void emit_end(struct tracker *tracker, struct item *item);

/* Starts a fact with the item's citation and host. `process` may be NULL. */
struct fact item_fact(struct tracker *tracker, const struct item *item, enum fact_kind kind,
                      struct process *process, const struct lineage *lineage);
/* The same, showing `command` where that is given, and not the process's whole line. */
struct fact command_fact(struct tracker *tracker, const struct item *item, enum fact_kind kind,
                         struct process *process, const struct lineage *lineage,
                         const char *command);
void fact_set_finding(struct fact *fact, const struct finding *finding);
void fact_set_container(struct fact *fact, const struct container *container); /* accepts NULL */
