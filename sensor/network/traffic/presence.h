/* Which addresses the wire shows, and who has them. That an address was seen reaches the store
 * only where a host claims it. */
#pragma once
#include "sensor/network/traffic/reporter.h"

struct presence {
    struct reporter *reporter;
    struct table addresses; /* private */
};

struct seen_address {
    struct ip ip;
    nanos last_seen;
    const char *claimant; /* a host's partition, or NULL */
    bool fed;             /* a feed of that host made the claim, perhaps at another process */
};

void presence_observe(struct presence *presence, const struct observation *observation);
void presence_observe_lease(struct presence *presence, const struct observation *lease);
void presence_claim(struct presence *presence, const struct fact *binding);
/* Goes through those that the wire has shown, from the one heard longest ago. `*at` starts as
 * NULL. False after the last. */
bool presence_next(const struct presence *presence, const void **at, struct seen_address *out);
void presence_expire(struct presence *presence, nanos horizon);
void presence_free(struct presence *presence);
