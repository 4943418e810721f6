/* Adds to a host partition's change whatever differs from what was published before. */
#pragma once
#include "sensor/engine/correlate/model.h"

/* Live, it publishes changes as they come. A hunt publishes a session when that is final.
 * `out_of_scope` gains the ids of hosts that `scope_hosts` leaves out. */
enum store_status publish(struct partition *partition, const struct host_models *hosts,
                          struct table *out_of_scope);
