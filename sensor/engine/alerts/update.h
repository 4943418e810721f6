/* Brings the store's document of a live session up to date, and sends its new alerts. */
#pragma once
#include "sensor/engine/alerts/ledger.h"

/* An alert or a change of judgement goes out at once, and a long session's new totals within this
 * time. */
#define TOTALS_AT_LATEST (4 * MINUTE)

enum store_status update_session(struct ledger *ledger, struct ledger_entry *entry,
                                 const struct host_model *host, const struct session *session);
/* Tells the store that the host ran the session's agent, for prevalence. */
void update_sighting(struct partition *partition, const struct host_model *host,
                     const struct session *session);
