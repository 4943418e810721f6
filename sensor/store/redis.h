#pragma once
#include "sensor/config/config.h"
#include "sensor/store/store.h"

/* Fails only on bad settings; it connects when first used, and again after each failure. Copies
 * what it needs of the config. */
struct store *redis_store_new(const struct config *config, struct error *error);
/* Connects now and checks the credentials and the layout version. STORE_CONFLICT means that the
 * server refused us, so trying again will not help. */
enum store_status redis_store_check(struct store *store, struct error *error);
uint64_t redis_store_commands(const struct store *store); /* sent so far */
/* Every entry of every partition, archived ones too. Writes nothing. */
enum store_status redis_store_export(struct store *store,
                                     void (*each)(void *context, const struct store_entry *entry),
                                     void *context);
