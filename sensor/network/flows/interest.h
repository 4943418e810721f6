/* Which names and addresses are worth an observation. */
#pragma once
#include "sensor/network/flows/state.h"

enum name_interest {
    NAME_MATTERS = 1, /* and so do lookups of it */
    NAME_OF_PROVIDER = 2,
    NAME_IS_COVER = 4,
    NAME_HIDES_LOOKUPS = 8,
    VERDICT_BITS = 15,
};

/* The bits of `enum name_interest` that hold. The name must not be empty. */
unsigned judge_name(struct flows *flows, const struct host_name *name);
/* Whether its addresses make it matter, whatever name it shows. */
bool flow_is_watched(const struct flows *flows, const struct flow *flow);

static inline bool client_is_watched(const struct flows *flows, const struct ip *client) {
    const struct config *config = flows->interest.config;
    return config->sandbox_count && config_sandbox_of_address(config, *client);
}
