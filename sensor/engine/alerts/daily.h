/* Usage by UTC day. Sessions and chat sites carry it in their records, as `daily`. Live, it is also
 * added up in documents that outlast those records; docs/triage.md gives their layout. */
#pragma once
#include "sensor/engine/correlate/model.h"

#define DAILY_DOCUMENT "daily_usage"

/* Adds a fact to a `daily` array. Facts come in time order. `provider` is NULL for a fact that only
 * shows a session at work on that day. */
void daily_add(json_t *daily, const struct linked_fact *linked, const char *provider);
json_t *daily_of_session(const struct session *session);

/* Adds a session that was just sealed to its host's totals. It takes the session's record from the
 * partition's change or else from the store. A repeat is harmless. */
enum store_status daily_keep_session(struct partition *partition, const char *id);
/* Writes the host's chat totals for each day that can still change. */
void daily_keep_chat(struct partition *partition, const struct host_model *host,
                     const json_t *inventory);
