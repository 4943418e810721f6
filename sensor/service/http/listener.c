#include "sensor/service/http/listener.h"

#include <errno.h>
#include <netdb.h>
#include <stdlib.h>
#include <unistd.h>

#include "parsers/base/text.h"
#include "sensor/base/file.h"

enum { MAX_CONNECTIONS = 512, MAX_CONNECTIONS_FROM_ONE = 64, IDLE_SECONDS = 30 };

static struct addrinfo *parse_address(const char *text, struct arena *arena) {
    const char *colon = strrchr(text, ':'), *port = colon ? colon + 1 : text;
    char *host = arena_text(arena, text, colon ? (size_t)(colon - text) : 0);
    if (*host == '[' && text_ends(host, "]")) {
        host++;
        host[strlen(host) - 1] = '\0';
    }
    size_t digits = strspn(port, "0123456789");
    if (!digits || port[digits] || strtoul(port, NULL, 10) > UINT16_MAX)
        return NULL;
    struct addrinfo *found,
        hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    bool local = !*host || text_equal(host, "localhost");
    return getaddrinfo(local ? "127.0.0.1" : host, port, &hints, &found) == 0 ? found : NULL;
}

static bool describe(struct listener *listener, const struct sockaddr *address, socklen_t size) {
    char host[NI_MAXHOST], port[NI_MAXSERV];
    struct ip ip;
    if (getnameinfo(address, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return false;
    listener->loopback = ip_parse(host, &ip) && ip_is_loopback(ip);
    listener->address = strchr(host, ':') ? arena_printf(&listener->arena, "[%s]:%s", host, port)
                                          : arena_printf(&listener->arena, "%s:%s", host, port);
    return true;
}

static bool open_socket(struct listener *listener, const struct addrinfo *where,
                        const struct listener_setup *setup, struct error *error) {
    if (!describe(listener, where->ai_addr, where->ai_addrlen))
        return error_set(error, "cannot tell the address to listen on");
    if (!listener->loopback && !setup->has_credentials)
        return error_set(error,
                         "listening on %s needs a token; add one to %s.%s, or listen on loopback",
                         listener->address, setup->section, setup->credentials);
    const int yes = 1;
    struct sockaddr_storage bound = {0};
    socklen_t size = sizeof bound;
    int own = socket(where->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    listener->socket = own;
    return (own >= 0 && setsockopt(own, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) == 0 &&
            bind(own, where->ai_addr, where->ai_addrlen) == 0 && listen(own, SOMAXCONN) == 0 &&
            getsockname(own, (struct sockaddr *)&bound, &size) == 0 &&
            describe(listener, (struct sockaddr *)&bound, size)) ||
           error_set(error, "cannot listen on %s: %s", listener->address, strerror(errno));
}

static bool read_pem(const char *path, struct arena *arena, const char **out, struct error *error) {
    enum { MAX_SIZE = 1024 * 1024 };
    size_t size;
    *out = file_read_whole(path, MAX_SIZE, arena, &size, error);
    return *out && (strstr(*out, "-----BEGIN ") || error_set(error, "%s is not in PEM form", path));
}

static bool read_certificate(struct listener *listener, const struct listener_setup *setup,
                             struct error *error) {
    const char *certificate = setup->cert_file, *key = setup->key_file;
    if (!certificate)
        return !key ||
               error_set(error, "%s has a key_file but no cert_file; add it", setup->section);
    return read_pem(certificate, &listener->arena, &listener->certificate, error) &&
           read_pem(key ? key : certificate, &listener->arena, &listener->key, error);
}

struct listener_setup listen_setup(const struct config *config, const char *address) {
    return (struct listener_setup){.address = address,
                                   .cert_file = config->listen.cert_file,
                                   .key_file = config->listen.key_file,
                                   .section = "listen",
                                   .credentials = "tokens",
                                   .has_credentials = config->listen.token_count > 0};
}

bool listener_bind(struct listener *listener, const struct listener_setup *setup,
                   struct error *error) {
    *listener = (struct listener){.socket = -1, .section = setup->section};
    const char *address = setup->address;
    struct addrinfo *where = parse_address(address, &listener->arena);
    if (!where)
        return error_set(error, "cannot listen on \"%s\"; write PORT, IPV4:PORT or [IPV6]:PORT",
                         address);
    bool bound =
        read_certificate(listener, setup, error) && open_socket(listener, where, setup, error);
    freeaddrinfo(where);
    if (bound && !listener->loopback && !listener->certificate)
        log_line("%s has no TLS, so tokens cross the network in clear; set %s.cert_file",
                 listener->address, setup->section);
    return bound;
}

bool listener_start(struct listener *listener, MHD_AccessHandlerCallback handle,
                    MHD_RequestCompletedCallback completed, void *context, struct error *error) {
    bool tls = listener->certificate != NULL;
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener->socket, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS, NULL},
        {MHD_OPTION_PER_IP_CONNECTION_LIMIT, listener->loopback ? 0 : MAX_CONNECTIONS_FROM_ONE,
         NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, NULL},
        {tls ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, (void *)listener->certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)listener->key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL}};
    unsigned flags =
        MHD_USE_POLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME | (tls ? MHD_USE_TLS : 0);
    listener->socket = -1; /* the library closes it */
    listener->daemon =
        MHD_start_daemon(flags, 0, NULL, NULL, handle, context, MHD_OPTION_NOTIFY_COMPLETED,
                         completed, context, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    if (!listener->daemon && tls)
        return error_set(error,
                         "cannot serve on %s; check that %s.key_file is the key of %s.cert_file",
                         listener->address, listener->section, listener->section);
    return listener->daemon || error_set(error, "cannot serve on %s", listener->address);
}

void listener_close(struct listener *listener) {
    if (listener->daemon)
        MHD_stop_daemon(listener->daemon);
    else if (listener->address && listener->socket >= 0)
        close(listener->socket);
    arena_free(&listener->arena);
    *listener = (struct listener){0};
}

const char *listener_scheme(const struct listener *listener) {
    return listener->certificate ? "https" : "http";
}

const char *request_header(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *type,
                        const char *body) {
    struct MHD_Response *response =
        MHD_create_response_from_buffer(strlen(body), (void *)body, MHD_RESPMEM_MUST_COPY);
    if (!response)
        return MHD_NO;
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    if (status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    if (status == MHD_HTTP_SERVICE_UNAVAILABLE)
        MHD_add_response_header(response, MHD_HTTP_HEADER_RETRY_AFTER, "5");
    enum MHD_Result queued = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return queued;
}
