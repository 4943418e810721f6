/* Sends a copy of each of an address's wire facts to the host that held it, and moves the copy when
 * a late binding changes that. */
#pragma once
#include "sensor/engine/correlate/partition.h"

enum store_status router_route(struct partition *partition);
