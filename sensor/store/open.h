/* Finds the store that a sensor with this config writes to. */
#pragma once
#include "sensor/policy/config/config.h"
#include "sensor/store/store.h"

bool store_is_redis(const struct config *config);
const char *default_state_dir(struct arena *arena); /* where `state_dir` is not set */
/* The config's Redis, or else the SQLite file that `watch` keeps below `state_dir` or the default
 * state folder. It makes no new file. NULL means bad settings, or that there is no such store. */
struct store *store_open(const struct config *config, struct error *error);
