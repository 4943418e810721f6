/* A blocking socket to Redis, with or without TLS. hiredis connects and parses replies. The bytes
 * pass through here, because Debian 12's hiredis has no TLS and later ones check no server name. */
#pragma once
#include "sensor/base/tls.h"
#include "sensor/store/redis/client/connection.h"
#include "sensor/store/redis/client/url.h"

/* A zeroed struct is closed. */
struct channel {
    redisContext *context;
    SSL *tls;
    struct buffer unsent;
    nanos timeout;
};

/* `settings` is NULL for no TLS. Close the channel after any failure. */
MUST_USE bool channel_open(struct channel *channel, struct redis_address address, nanos timeout,
                           SSL_CTX *settings, struct error *error);
void channel_close(struct channel *channel);
/* The command leaves with the next channel_receive(). */
void channel_send(struct channel *channel, const struct redis_command *command);
redisReply *channel_receive(struct channel *channel, struct error *error);
/* Neither waits. */
bool channel_has_input(const struct channel *channel);
bool channel_closed_by_peer(const struct channel *channel);
