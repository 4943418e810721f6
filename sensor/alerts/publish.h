/* Adds to a host partition's change whatever differs from what was published before. */
#pragma once
#include "sensor/alerts/ledger.h"

struct publisher {
    const struct occasion *occasion;
    struct store *store; /* only read, for prevalence and for sessions that moved */
    struct partition *partition;
    const struct host_models *hosts;
    struct table *out_of_scope; /* gains the ids of hosts that `scope_hosts` leaves out */
    struct ledger ledger;       /* private */
};

/* Live, it publishes each change at once. Otherwise it publishes a session when that is final. */
enum store_status publish(struct publisher *publisher);

/* corrections.c */
/* Supersedes the sessions that the facts no longer give. */
enum store_status publish_vanished(struct publisher *publisher);
/* Sends a correction if the session has fallen below what was sent of it. */
void publish_if_lowered(struct publisher *publisher, json_t *state, const json_t *record,
                        const struct session *session);
void sent_note(json_t *state, const json_t *record);
bool sent_reaches(const json_t *state, const struct standing *standing);
