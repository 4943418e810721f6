/* What to tell the SIEM when a late fact lowers, moves or merges a session that has alerted. */
#pragma once
#include "sensor/engine/alerts/ledger.h"

/* Supersedes the sessions that the facts no longer give. */
enum store_status correct_vanished(struct ledger *ledger, const struct host_models *hosts);
/* Sends a correction if the session has fallen below what was sent of it. */
void correct_if_lowered(struct ledger *ledger, json_t *state, const json_t *record,
                        const struct session *session);

/* Notes in a ledger entry's state how the SIEM now sees the session. */
void sent_note(json_t *state, const json_t *record);
bool sent_reaches(const json_t *state, const struct judgement *judgement);
