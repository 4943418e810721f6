#include "sensor/output/sinks/link.h"

#include <errno.h>
#include <limits.h>
#include <linux/sockios.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "parsers/base/memory.h"
#include "sensor/base/clock.h"
#include "sensor/base/tls.h"

enum { STOP_CHECK_MS = 100, ACK_CHECK_MS = 2, LINGER_MS = 20, KEEPALIVE_SECONDS = 60 };

struct link {
    enum link_kind kind;
    char *host;
    int port;
    nanos timeout;
    SSL_CTX *context;
    const atomic_bool *stop;
    int socket; /* or -1 */
    SSL *tls;
    bool refused;
};

struct link *link_new(enum link_kind kind, const char *host, int port,
                      const struct sink_config *sink, struct error *error) {
    struct link *link = must_alloc(sizeof *link);
    *link = (struct link){kind, must_strdup(host), port, sink->timeout, .socket = -1};
    if (kind != LINK_TLS)
        return link;
    link->context = tls_client_new(sink->ca_file, sink->cert_file, sink->key_file, error);
    if (link->context)
        return link;
    link_free(link);
    return NULL;
}

static void disconnect(struct link *link) {
    SSL_free(link->tls);
    link->tls = NULL;
    if (link->socket >= 0)
        close(link->socket);
    link->socket = -1;
}

void link_free(struct link *link) {
    if (!link)
        return;
    if (link->tls)
        SSL_shutdown(link->tls);
    disconnect(link);
    SSL_CTX_free(link->context);
    free(link->host);
    free(link);
}

static bool fail(struct link *link, const char *problem, struct error *error) {
    error_set(error, "%s port %d: %s", link->host, link->port, problem);
    disconnect(link);
    return false;
}

static bool out_of_time(const struct link *link, nanos deadline) {
    errno = ETIMEDOUT;
    return clock_steady() >= deadline || (link->stop && *link->stop);
}

static bool ready_within(const struct link *link, short events, int milliseconds) {
    return poll(&(struct pollfd){.fd = link->socket, .events = events}, 1, milliseconds) > 0;
}

static bool await(const struct link *link, short events) {
    nanos deadline = clock_steady() + link->timeout;
    while (!ready_within(link, events, STOP_CHECK_MS))
        if (out_of_time(link, deadline))
            return false;
    return true;
}

static int socket_error(const struct link *link) {
    int cause = 0;
    getsockopt(link->socket, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause});
    return cause;
}

/* Gives 0, or the errno. */
static int connect_to(struct link *link, const struct addrinfo *address) {
    disconnect(link);
    link->socket =
        socket(address->ai_family, address->ai_socktype | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (link->socket < 0)
        return errno;
    if (link->kind != LINK_UDP) { /* alerts are rare, and firewalls forget quiet connections */
        setsockopt(link->socket, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
        setsockopt(link->socket, IPPROTO_TCP, TCP_KEEPIDLE, &(int){KEEPALIVE_SECONDS}, sizeof(int));
    }
    if (connect(link->socket, address->ai_addr, address->ai_addrlen) == 0)
        return 0;
    return errno == EINPROGRESS && await(link, POLLOUT) ? socket_error(link) : errno;
}

static bool connect_socket(struct link *link, struct error *error) {
    char port[8];
    snprintf(port, sizeof port, "%d", link->port);
    struct addrinfo *found,
        hints = {.ai_socktype = link->kind == LINK_UDP ? SOCK_DGRAM : SOCK_STREAM};
    int status = getaddrinfo(link->host, port, &hints, &found);
    if (status)
        return fail(link, gai_strerror(status), error);
    int cause = EHOSTUNREACH;
    for (const struct addrinfo *address = found; address && cause; address = address->ai_next)
        cause = connect_to(link, address);
    freeaddrinfo(found);
    return !cause || fail(link, strerror(cause), error);
}

/* After a TLS call that gave `result`: waits until it is worth repeating, or fails. */
static bool tls_continue(struct link *link, int result, struct error *error) {
    int need = SSL_get_error(link->tls, result);
    if (need == SSL_ERROR_WANT_READ || need == SSL_ERROR_WANT_WRITE)
        return await(link, need == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT) ||
               fail(link, strerror(errno), error);
    long verdict = SSL_get_verify_result(link->tls);
    if (verdict == X509_V_OK)
        return fail(link, need == SSL_ERROR_SYSCALL && errno ? strerror(errno) : tls_problem(),
                    error);
    struct error problem;
    error_set(&problem, "its certificate is not trusted: %s; check the host name and ca_file",
              X509_verify_cert_error_string(verdict));
    link->refused = true;
    return fail(link, problem.text, error);
}

static bool start_tls(struct link *link, struct error *error) {
    link->tls = tls_client_attach(link->context, link->socket, link->host);
    if (!link->tls)
        return fail(link, tls_problem(), error);
    ERR_clear_error();
    for (int result; (result = SSL_connect(link->tls)) != 1;)
        if (!tls_continue(link, result, error))
            return false;
    return true;
}

enum peer { PEER_OPEN, PEER_CLOSED, PEER_BROKEN };

/* Reads and discards what the receiver sent. Sets `problem` for PEER_BROKEN. */
static enum peer check_peer(struct link *link, const char **problem) {
    char ignored[4096];
    errno = 0;
    if (link->tls) {
        ERR_clear_error();
        int result = SSL_read(link->tls, ignored, sizeof ignored);
        int need = SSL_get_error(link->tls, result);
        if (result > 0 || need == SSL_ERROR_WANT_READ || need == SSL_ERROR_WANT_WRITE)
            return PEER_OPEN;
        *problem = need == SSL_ERROR_SYSCALL && errno ? strerror(errno) : tls_problem();
        return need == SSL_ERROR_ZERO_RETURN ? PEER_CLOSED : PEER_BROKEN;
    }
    ssize_t size = recv(link->socket, ignored, sizeof ignored, 0);
    if (size > 0 || errno == EAGAIN || (size == 0 && link->kind == LINK_UDP))
        return PEER_OPEN;
    *problem = size ? strerror(errno) : "the receiver closed the connection";
    return size ? PEER_BROKEN : PEER_CLOSED;
}

bool link_begin(struct link *link, const atomic_bool *stop, struct error *error) {
    const char *problem;
    link->stop = stop;
    link->refused = false;
    /* UDP starts afresh each time, or it would never notice that the name has a new address. */
    if (link->socket >= 0 && link->kind != LINK_UDP && check_peer(link, &problem) == PEER_OPEN)
        return true;
    return connect_socket(link, error) && (link->kind != LINK_TLS || start_tls(link, error));
}

bool link_write(struct link *link, struct cursor bytes, struct error *error) {
    if (link->kind == LINK_UDP && !bytes.left)
        return send(link->socket, "", 0, 0) == 0 || fail(link, strerror(errno), error);
    while (bytes.left) {
        int size = (int)MIN(bytes.left, INT_MAX);
        int written = link->tls ? SSL_write(link->tls, bytes.at, size)
                                : (int)send(link->socket, bytes.at, (size_t)size, MSG_NOSIGNAL);
        if (written > 0)
            cursor_take(&bytes, (size_t)written);
        else if (link->tls && !tls_continue(link, written, error))
            return false;
        else if (!link->tls && !(errno == EAGAIN && await(link, POLLOUT)))
            return fail(link, strerror(errno), error);
    }
    return true;
}

static bool all_acknowledged(const struct link *link) {
    int unacknowledged = 0;
    return ioctl(link->socket, SIOCOUTQ, &unacknowledged) != 0 || unacknowledged == 0;
}

bool link_confirm(struct link *link, struct error *error) {
    nanos deadline = clock_steady() + link->timeout;
    for (;;) {
        bool acknowledged = all_acknowledged(link);
        if (ready_within(link, POLLIN, acknowledged ? LINGER_MS : ACK_CHECK_MS)) {
            const char *problem = NULL;
            enum peer peer = check_peer(link, &problem);
            /* A receiver that closes with bytes unread resets the connection instead. */
            if (peer == PEER_CLOSED && all_acknowledged(link) && !socket_error(link)) {
                disconnect(link);
                return true;
            }
            if (peer != PEER_OPEN)
                return fail(link, problem, error);
        } else if (acknowledged) {
            return true;
        }
        if (out_of_time(link, deadline))
            return acknowledged || fail(link, strerror(ETIMEDOUT), error);
    }
}

bool link_refused(const struct link *link) {
    return link->refused;
}
