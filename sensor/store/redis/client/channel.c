#include "sensor/store/redis/client/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/err.h>
#include <poll.h>
#include <unistd.h>

enum { CHUNK_SIZE = 16 * 1024, KEPT_BUFFER_SIZE = 1 << 20 };

/* OpenSSL and errno both keep old errors. */
static void forget_errors(const struct channel *channel) {
    if (channel->tls)
        ERR_clear_error();
    errno = 0;
}

static bool explain(const struct channel *channel, struct error *error) {
    int cause = errno;
    long verdict = channel->tls ? SSL_get_verify_result(channel->tls) : X509_V_OK;
    const char *reason = channel->tls ? ERR_reason_error_string(ERR_peek_error()) : NULL;
    if (verdict != X509_V_OK)
        return error_set(error, "TLS failed: %s; check ca_file and the host in the URL",
                         X509_verify_cert_error_string(verdict));
    if (reason)
        return error_set(error, "TLS failed: %s", reason);
    bool in_handshake = channel->tls && !SSL_is_init_finished(channel->tls);
    if (cause == EAGAIN)
        return error_set(error, "no reply within %g s%s", (double)channel->timeout / SECOND,
                         in_handshake ? "; check that this port speaks TLS" : "");
    return error_set(error, "%s", cause ? strerror(cause) : "the server closed the connection");
}

static bool start_tls(struct channel *channel, SSL_CTX *settings, const char *host,
                      struct error *error) {
    channel->tls = tls_client_attach(settings, channel->context->fd, host);
    if (!channel->tls)
        return error_set(error, "cannot set up TLS: %s", tls_problem());
    forget_errors(channel);
    return SSL_connect(channel->tls) == 1 || explain(channel, error);
}

bool channel_open(struct channel *channel, struct redis_address address, nanos timeout,
                  SSL_CTX *settings, struct error *error) {
    struct timeval limit = {timeout / SECOND, timeout % SECOND / 1000};
    channel->timeout = timeout;
    channel->context = address.port ? redisConnectWithTimeout(address.host, address.port, limit)
                                    : redisConnectUnixWithTimeout(address.host, limit);
    if (!channel->context)
        return error_set(error, "out of memory");
    if (channel->context->err || redisSetTimeout(channel->context, limit) != REDIS_OK)
        return error_set(error, "cannot connect: %s", channel->context->errstr);
    fcntl(channel->context->fd, F_SETFD, FD_CLOEXEC); /* a hook must not inherit it */
    return !settings || start_tls(channel, settings, address.host, error);
}

void channel_close(struct channel *channel) {
    SSL_free(channel->tls);
    if (channel->context)
        redisFree(channel->context);
    buffer_free(&channel->unsent);
    *channel = (struct channel){0};
}

void channel_send(struct channel *channel, const struct redis_command *command) {
    buffer_printf(&channel->unsent, "*%zu\r\n", command->count);
    buffer_add(&channel->unsent, command->words.data, command->words.size);
}

/* Gives the bytes moved, or 0 after a failure. A socket with a timeout is interrupted even by
 * SIGSTOP. */
static size_t transfer(struct channel *channel, char *bytes, size_t size, bool sending) {
    int file = channel->context->fd, part = (int)MIN(size, (size_t)INT_MAX);
    ssize_t moved;
    do {
        forget_errors(channel);
        if (channel->tls)
            moved = sending ? SSL_write(channel->tls, bytes, part)
                            : SSL_read(channel->tls, bytes, part);
        else
            moved = sending ? write(file, bytes, size) : read(file, bytes, size);
    } while (moved < 0 && errno == EINTR);
    return (size_t)MAX(moved, 0);
}

static bool send_all(struct channel *channel, struct error *error) {
    struct buffer *unsent = &channel->unsent;
    for (size_t sent = 0, moved; sent < unsent->size; sent += moved)
        if (!(moved = transfer(channel, unsent->data + sent, unsent->size - sent, true)))
            return explain(channel, error);
    if (unsent->capacity > KEPT_BUFFER_SIZE)
        buffer_free(unsent);
    buffer_truncate(unsent, 0);
    return true;
}

static bool read_reply(struct channel *channel, void **reply, struct error *error) {
    redisReader *reader = channel->context->reader;
    while (redisReaderGetReply(reader, reply) == REDIS_OK) {
        if (*reply)
            return true;
        char chunk[CHUNK_SIZE];
        size_t size = transfer(channel, chunk, sizeof chunk, false);
        if (!size)
            return explain(channel, error);
        redisReaderFeed(reader, chunk, size);
    }
    return error_set(error, "%s", reader->errstr);
}

redisReply *channel_receive(struct channel *channel, struct error *error) {
    void *reply = NULL;
    return send_all(channel, error) && read_reply(channel, &reply, error) ? reply : NULL;
}

static bool has_event(const struct channel *channel, short events) {
    return poll(&(struct pollfd){.fd = channel->context->fd, .events = events}, 1, 0) > 0;
}

bool channel_has_input(const struct channel *channel) {
    return has_event(channel, POLLIN);
}

bool channel_closed_by_peer(const struct channel *channel) {
    return has_event(channel, POLLRDHUP);
}
