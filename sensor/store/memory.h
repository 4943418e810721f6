#pragma once
#include "sensor/store/store.h"

/* Keeps documents and sightings for `lookback`, and archives nothing. Above `memory` bytes, it
 * evicts the partitions and documents written longest ago, and counts them. */
struct store *memory_store_new(size_t memory, nanos lookback);
