#pragma once
#include "sensor/store/store.h"

/* Keeps documents and sightings for `lookback`, and archives nothing. It has no limit of its own:
 * the caller watches `bytes` in its stats, and moves to another store. */
struct store *memory_store_new(nanos lookback);
