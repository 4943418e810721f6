/* Keeps a host's facts few, so that one more costs the same however long its history is. */
#pragma once
#include "sensor/engine/correlate/model.h"

/* Removes what is final, and moves what is old and repeated to cold blocks. Call it after the
 * sessions are published. */
void compact_host(struct partition *partition, const struct host_models *hosts);
