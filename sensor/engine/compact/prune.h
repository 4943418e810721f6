/* Removes the facts that are final and that no session needs. */
#pragma once
#include "sensor/engine/compact/held.h"

/* Also lists the sessions that go on, and marks their facts as used. */
void prune_facts(struct compaction *compaction, const struct host_models *hosts);
