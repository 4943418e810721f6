/* Removes the facts that are final and that no session needs. */
#pragma once
#include "sensor/engine/compact/held.h"

/* Also lists the sessions that go on, and sets `used` on their facts. */
void prune_facts(struct compaction *compaction, const struct host_models *hosts);
