/* Which addresses the wire shows, and who has them. That an address was seen reaches the store
 * only where a host claims it. */
#pragma once
#include "sensor/network/traffic/reporter.h"

struct presence {
    struct reporter *reporter;
    struct table addresses; /* of struct known_address, by address; heard longest ago first */
};

struct known_address {
    nanos heard;                 /* first, for reporter_trim() */
    nanos first_seen, last_seen; /* of the current stretch; 0 where only claimed */
    char *claimant;              /* a host's partition, or NULL */
    bool fed; /* a feed of that host made the claim, perhaps at another process */
};

void presence_observe(struct presence *presence, const struct observation *observation);
void presence_observe_lease(struct presence *presence, const struct observation *lease);
void presence_claim(struct presence *presence, const struct fact *binding);
void presence_expire(struct presence *presence, nanos horizon);
void presence_free(struct presence *presence);
