/* The parts of the configuration's schema. */
#pragma once
#include "sensor/policy/config/schema.h"

/* What the operator declares about the network, in policy.c. */
extern const struct section host_section, approval_section, sandbox_section, asset_section,
    freeze_section;

/* What the sensor talks to, in services.c. */
extern const struct section feed_section, redis_section, sink_section, listen_section,
    console_section;
MUST_USE bool sinks_name(struct reading *reading, const struct node *list, struct config *config);
