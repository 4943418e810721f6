/* Which hosts the sensors are blind to, from what they keep in the store. */
#pragma once
#include "sensor/policy/config/config.h"
#include "sensor/store/store.h"

/* A live process's latest state, as docs/developer/stored-formats.md describes it. */
#define SENSOR_DOCUMENT "sensor"

/* An object, or NULL with the error. Both lists have the latest first.
 *   reporting            how many hosts have a feed that is not quiet
 *   quiet                `reporter` documents older than health.host_quiet_after
 *   without_feed         {address, site, name, sensor, last_seen} of addresses on the wire
 *   without_feed_count   also counts those that a sensor did not list */
json_t *blind_hosts(struct store *store, const struct config *config, nanos now,
                    struct error *error);
