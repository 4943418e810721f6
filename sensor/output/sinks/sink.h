/* One sink: its filter, its spool, and the thread that empties the spool into its transport. Call
 * these from one thread. */
#pragma once
#include "sensor/output/sinks/transport.h"

struct sink;

/* Opens the spool. `folder` outlives the sink, or is -1. */
struct sink *sink_new(const struct sink_config *config, int folder, struct error *error);
/* Takes over the transport, and starts the thread if need be. Never waits for the receiver. */
void sink_configure(struct sink *sink, const struct sink_config *config,
                    struct transport transport);
const char *sink_name(const struct sink *sink);
MUST_USE bool sink_offer(struct sink *sink, const json_t *record, bool summary, bool patient);
MUST_USE bool sink_sync(struct sink *sink);
struct sink_stats sink_stats(struct sink *sink);

/* Ends any pause, so that a failing receiver gets another chance before the end. */
void sink_hurry(struct sink *sink);
/* Waits until nothing is left, trying is pointless, or `patience` has passed since `since` (on the
 * steady clock) or, if `patient`, since the receiver last took a record. */
void sink_drain(struct sink *sink, nanos since, nanos patience, bool patient);
/* Closes the spool. A thread that is stuck in a call is left to clean up after itself. */
void sink_free(struct sink *sink);
