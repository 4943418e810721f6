/* Feed records by HTTP. Its own thread receives them; the engine's thread, which makes all of these
 * calls, reads them and says when they are safe. A sender gets its reply only then. */
#pragma once
#include "sensor/endpoint/follow/tally.h"
#include "sensor/endpoint/roster/roster.h"
#include "sensor/service/http/listener.h"
#include "sensor/service/http/tokens.h"

struct feed_server;

/* Binds the address, and starts no thread. */
struct feed_server *feed_server_new(const struct config *config, struct bearer_tokens *tokens,
                                    const struct roster *roster, event_fn *emit, void *context,
                                    struct error *error);
MUST_USE bool feed_server_start(struct feed_server *server, struct error *error);
void feed_server_free(struct feed_server *server); /* refuses what still waits; accepts NULL */
const struct listener *feed_server_listener(const struct feed_server *server);
int feed_server_bell(const struct feed_server *server); /* readable when a batch has arrived */

/* Emits the events of waiting batches up to the limit. True when there is more to read. */
bool feed_server_read(struct feed_server *server, const struct config *config,
                      const struct read_limit *limit);
bool feed_server_awaits_acknowledgement(const struct feed_server *server);
/* Tells the senders of all that has been read that it is safe. */
void feed_server_acknowledge(struct feed_server *server);
/* While `reason` is not NULL, every sender, waiting or new, is told to try again later. It must be
 * a constant. */
void feed_server_pause(struct feed_server *server, const char *reason);

struct feed_stats feed_server_stats(const struct feed_server *server);
uint64_t feed_server_refusals(const struct feed_server *server); /* requests not answered 200 */
uint64_t feed_server_addresses_ignored(const struct feed_server *server);
json_t *feed_server_describe(const struct feed_server *server); /* an item of `inputs` */
