/* An analyst's decisions: stored in Redis with their audit records, which go on to the sinks. */
#pragma once
#include "sensor/store/redis.h"
#include "sensor/triage/casebook.h"

/* The account that runs this process, or the one that ran sudo. */
const char *audit_account(void);
/* `session` may be NULL. The caller adds to `details`. */
json_t *audit_new(const char *action, const char *actor, const json_t *session,
                  enum severity severity, const char *summary, ...) PRINTF_LIKE(5, 6);
json_t *audit_details(const json_t *audit);

/* Stores the change together with `audits`, an array, and adds a ticket for each to `tickets`. */
MUST_USE bool audit_store(struct casebook *book, struct store_decision change, const json_t *audits,
                          json_t *tickets, struct error *error);
/* Sends to the config's sinks what no running sensor takes. What fails waits in Redis. */
void audit_deliver(struct casebook *book, const json_t *tickets);
