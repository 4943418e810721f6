#include "sensor/store/redis/client/connection.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/base/clock.h"
#include "sensor/store/redis/client/channel.h"

#define DEFAULT_TIMEOUT (2 * SECOND)
#define FIRST_PAUSE (100 * MILLISECOND)
#define LONGEST_PAUSE SECOND
#define SENTINEL_RECHECK (10 * SECOND)

/* A socket to a server or a sentinel. */
struct link {
    struct channel channel;
    char host[256];
    int port;
};

struct failure {
    struct error error, reply;
    bool refused;
};

struct redis_connection {
    struct arena arena;
    struct redis_url url;
    const char *sentinel_password;
    nanos timeout;
    SSL_CTX *tls;
    struct link server;
    struct link sentinel; /* subscribed, so it turns readable at a failover */
    size_t next_sentinel;
    nanos retry_at, pause, recheck_at;
    uint64_t generation, commands;
    struct failure failure;
};

static void link_close(struct link *link) {
    channel_close(&link->channel);
}

static bool link_is_open(const struct link *link) {
    return link->channel.context != NULL;
}

PRINTF_LIKE(3, 4)
static bool fail(struct redis_connection *connection, const struct link *link, const char *format,
                 ...) {
    char cause[512], port[16] = "";
    va_list args;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    if (link->port)
        snprintf(port, sizeof port, ":%d", link->port);
    connection->failure = (struct failure){0};
    return error_set(&connection->failure.error, "Redis%s at %s%s: %s",
                     link == &connection->sentinel ? " Sentinel" : "", link->host, port, cause);
}

static void note_error_reply(struct redis_connection *connection, struct link *link,
                             const char *reply) {
    static const char *const passing[] = {"LOADING",  "BUSY ",   "MASTERDOWN", "READONLY",  "OOM",
                                          "TRYAGAIN", "MISCONF", "NOREPLICAS", "max number"};
    bool unauthenticated = text_starts(reply, "NOAUTH");
    fail(connection, link, "%s",
         unauthenticated ? "authentication is required; set a password" : reply);
    error_set(&connection->failure.reply, "%s", reply);
    connection->failure.refused = true;
    for (size_t i = 0; i < COUNT(passing); i++)
        if (strstr(reply, passing[i]))
            connection->failure.refused = false;
    if (unauthenticated || strstr(reply, "READONLY")) /* the primary is elsewhere now */
        link_close(link);
}

static void link_send(struct redis_connection *connection, struct link *link,
                      const struct redis_command *command) {
    channel_send(&link->channel, command);
    connection->commands++;
}

static redisReply *link_receive(struct redis_connection *connection, struct link *link) {
    struct error cause;
    redisReply *reply = channel_receive(&link->channel, &cause);
    if (!reply) {
        fail(connection, link, "%s", cause.text);
        link_close(link);
        return NULL;
    }
    if (reply->type != REDIS_REPLY_ERROR)
        return reply;
    note_error_reply(connection, link, reply->str);
    freeReplyObject(reply);
    return NULL;
}

/* Frees the command. */
static redisReply *link_ask(struct redis_connection *connection, struct link *link,
                            struct redis_command command) {
    link_send(connection, link, &command);
    redis_command_free(&command);
    return link_receive(connection, link);
}

static bool link_tell(struct redis_connection *connection, struct link *link,
                      struct redis_command command) {
    redisReply *reply = link_ask(connection, link, command);
    bool done = reply != NULL;
    freeReplyObject(reply);
    return done;
}

static bool link_open(struct redis_connection *connection, struct link *link,
                      struct redis_address address) {
    link_close(link);
    snprintf(link->host, sizeof link->host, "%s", address.host);
    link->port = address.port;
    struct error cause;
    return channel_open(&link->channel, address, connection->timeout, connection->tls, &cause) ||
           fail(connection, link, "%s", cause.text);
}

static bool log_in(struct redis_connection *connection, struct link *link, const char *user,
                   const char *password) {
    if (!user && !password)
        return true;
    struct redis_command command = REDIS_COMMAND("AUTH");
    if (user)
        redis_add_text(&command, user);
    redis_add_text(&command, password ? password : "");
    if (link_tell(connection, link, command))
        return true;
    if (*connection->failure.reply.text) { /* which may quote the password */
        bool refused = connection->failure.refused;
        fail(connection, link, "authentication failed; check the user and the password");
        connection->failure.refused = refused;
    }
    return false;
}

/* Leaves the link subscribed to failovers, or closed where the sentinel does not allow that. */
static bool ask_sentinel(struct redis_connection *connection, struct redis_address address,
                         struct link *primary) {
    struct link *link = &connection->sentinel;
    if (!link_open(connection, link, address) ||
        !log_in(connection, link, NULL, connection->sentinel_password))
        return false;
    const char *master = connection->url.master;
    redisReply *reply =
        link_ask(connection, link, REDIS_COMMAND("SENTINEL", "get-master-addr-by-name", master));
    if (!reply)
        return false;
    bool known = reply->elements == 2 && reply->element[0]->str && reply->element[1]->str;
    if (known) {
        snprintf(primary->host, sizeof primary->host, "%s", reply->element[0]->str);
        primary->port = (uint16_t)strtoul(reply->element[1]->str, NULL, 10);
    }
    freeReplyObject(reply);
    if (!known || !primary->port) {
        fail(connection, link, "it knows no master named \"%s\"", master);
        connection->failure.refused = true;
        return false;
    }
    /* The sentinel that leads a failover names the new primary a second before it switches. */
    if (!link_tell(connection, link, REDIS_COMMAND("SUBSCRIBE", "+promoted-slave")) ||
        !link_tell(connection, link, REDIS_COMMAND("SUBSCRIBE", "+switch-master")))
        link_close(link);
    return true;
}

static bool find_primary(struct redis_connection *connection, size_t attempts,
                         struct link *primary) {
    connection->recheck_at = clock_steady() + SENTINEL_RECHECK;
    for (size_t i = 0; i < attempts; i++) {
        size_t index = connection->next_sentinel % connection->url.sentinel_count;
        if (ask_sentinel(connection, connection->url.sentinels[index], primary))
            return true;
        link_close(&connection->sentinel);
        connection->next_sentinel++;
    }
    return false;
}

/* A deposed primary goes on taking writes until the sentinels get round to it. */
static bool primary_has_moved(struct redis_connection *connection) {
    bool told =
        link_is_open(&connection->sentinel) && channel_has_input(&connection->sentinel.channel);
    if (!connection->url.sentinel_count || (!told && clock_steady() < connection->recheck_at))
        return false;
    struct link primary = {0};
    return find_primary(connection, 1, &primary) &&
           (primary.port != connection->server.port ||
            !text_equal(primary.host, connection->server.host));
}

static bool open_server(struct redis_connection *connection) {
    const struct redis_url *url = &connection->url;
    struct redis_address address = url->server;
    struct link primary = {0}, *link = &connection->server;
    if (url->sentinel_count) {
        if (!find_primary(connection, url->sentinel_count, &primary))
            return false;
        address = (struct redis_address){primary.host, primary.port};
    }
    if (!link_open(connection, link, address) ||
        !log_in(connection, link, url->user, url->password))
        return false;
    if (!url->database)
        return true;
    struct redis_command select = REDIS_COMMAND("SELECT");
    redis_add_number(&select, url->database);
    return link_tell(connection, link, select);
}

static void back_off(struct redis_connection *connection, nanos started) {
    nanos now = clock_steady();
    connection->pause = MIN(MAX(2 * connection->pause, FIRST_PAUSE), LONGEST_PAUSE);
    connection->retry_at = now + connection->pause + MIN(now - started, connection->timeout);
    connection->next_sentinel++; /* this one may be out of date */
}

uint64_t redis_connect(struct redis_connection *connection) {
    struct link *server = &connection->server;
    if (link_is_open(server) &&
        (channel_closed_by_peer(&server->channel) || primary_has_moved(connection)))
        link_close(server);
    if (link_is_open(server))
        return connection->generation;
    nanos started = clock_steady();
    if (started < connection->retry_at)
        return 0;
    if (open_server(connection))
        return ++connection->generation;
    link_close(server);
    back_off(connection, started);
    return 0;
}

static redisReply *receive(struct redis_connection *connection) {
    nanos started = clock_steady();
    redisReply *reply = link_receive(connection, &connection->server);
    if (link_is_open(&connection->server))
        connection->pause = 0;
    else
        back_off(connection, started);
    return reply;
}

redisReply *redis_call_connected(struct redis_connection *connection,
                                 const struct redis_command *command) {
    if (!link_is_open(&connection->server))
        return NULL;
    link_send(connection, &connection->server, command);
    return receive(connection);
}

redisReply *redis_call(struct redis_connection *connection, const struct redis_command *command) {
    return redis_connect(connection) ? redis_call_connected(connection, command) : NULL;
}

size_t redis_call_all(struct redis_connection *connection, const struct redis_command *commands,
                      size_t count) {
    if (!redis_connect(connection))
        return 0;
    for (size_t i = 0; i < count; i++)
        link_send(connection, &connection->server, &commands[i]);
    size_t succeeded = 0;
    for (size_t i = 0; i < count && link_is_open(&connection->server); i++) {
        redisReply *reply = receive(connection);
        succeeded += reply && succeeded == i;
        freeReplyObject(reply);
    }
    return succeeded;
}

static bool read_sentinels(struct redis_connection *connection, const struct redis_config *config,
                           struct error *error) {
    struct redis_url *url = &connection->url;
    for (size_t i = 0; i < config->sentinels.count; i++) {
        struct redis_address address;
        if (!redis_address_parse(config->sentinels.items[i], SENTINEL_PORT, &connection->arena,
                                 &address))
            return error_set(error, "item %zu of redis.sentinels is not HOST:PORT", i + 1);
        ARENA_PUSH(&connection->arena, url->sentinels, url->sentinel_count, address);
    }
    if (!url->master)
        url->master = arena_strdup(&connection->arena, config->master);
    if (url->sentinel_count && !url->master)
        return error_set(error, "redis.sentinels needs redis.master, the name that they monitor");
    return secret_read(&config->sentinel_password, &connection->arena,
                       &connection->sentinel_password, error);
}

static bool read_settings(struct redis_connection *connection, const struct redis_config *config,
                          struct error *error) {
    struct redis_url *url = &connection->url;
    if (!config->url && !config->sentinels.count)
        return error_set(error, "no Redis is set; give --redis URL or set redis.url");
    if (config->url && !redis_url_parse(config->url, &connection->arena, url, error))
        return false;
    const char *password = NULL;
    if (!secret_read(&config->password, &connection->arena, &password, error))
        return false;
    /* In redis://WORD@HOST, the word is the password unless there is one elsewhere. */
    if (url->lone_word && (password || url->password))
        url->user = url->lone_word;
    if (!url->password)
        url->password = password ? arena_strdup(&connection->arena, password) : url->lone_word;
    if (!url->user)
        url->user = arena_strdup(&connection->arena, config->user);
    connection->timeout = config->timeout ? config->timeout : DEFAULT_TIMEOUT;
    if (url->tls) {
        struct error problem;
        connection->tls =
            tls_client_new(config->ca_file, config->cert_file, config->key_file, &problem);
        if (!connection->tls)
            return error_set(error, "TLS for Redis: %s", problem.text);
    }
    return read_sentinels(connection, config, error);
}

struct redis_connection *redis_connection_new(const struct redis_config *config,
                                              struct error *error) {
    struct redis_connection *connection = must_alloc(sizeof *connection);
    if (read_settings(connection, config, error))
        return connection;
    redis_connection_free(connection);
    return NULL;
}

void redis_connection_free(struct redis_connection *connection) {
    if (!connection)
        return;
    link_close(&connection->server);
    link_close(&connection->sentinel);
    SSL_CTX_free(connection->tls);
    arena_free(&connection->arena);
    free(connection);
}

const char *redis_error(const struct redis_connection *connection) {
    return connection->failure.error.text;
}

bool redis_refused(const struct redis_connection *connection) {
    return connection->failure.refused;
}

const char *redis_error_reply(const struct redis_connection *connection) {
    return connection->failure.reply.text;
}

uint64_t redis_commands_sent(const struct redis_connection *connection) {
    return connection->commands;
}
