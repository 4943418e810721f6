#include "sensor/service/http/status_server.h"

#include "parsers/base/text.h"
#include "sensor/base/clock.h"

#define PLAIN "text/plain; charset=utf-8"
#define EXPOSITION "text/plain; version=0.0.4; charset=utf-8"
#define STUCK_AFTER (30 * SECOND)

static bool is_allowed(struct status_server *server, struct MHD_Connection *connection) {
    if (server->listener.loopback)
        return true;
    struct arena arena = {0};
    struct token_scope scope;
    const char *authorization = request_header(connection, MHD_HTTP_HEADER_AUTHORIZATION);
    enum token_verdict verdict = tokens_check(server->tokens, authorization, &arena, &scope);
    arena_free(&arena);
    return verdict == TOKEN_ACCEPTED;
}

static enum MHD_Result respond_with_page(const struct status_server *server,
                                         struct MHD_Connection *connection, const char *path) {
    if (text_equal(path, "/metrics"))
        return respond(connection, MHD_HTTP_OK, EXPOSITION, server->metrics.data);
    if (!text_equal(path, "/healthz"))
        return respond(connection, MHD_HTTP_NOT_FOUND, PLAIN, "try /metrics or /healthz\n");
    if (clock_steady() - server->published_at > STUCK_AFTER)
        return respond(connection, MHD_HTTP_SERVICE_UNAVAILABLE, PLAIN,
                       "stuck: the engine has not reported for 30 s\n");
    if (server->problems.size)
        return respond(connection, MHD_HTTP_SERVICE_UNAVAILABLE, PLAIN, server->problems.data);
    return respond(connection, MHD_HTTP_OK, PLAIN, "ok\n");
}

static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **request) {
    (void)version, (void)upload, (void)upload_size, (void)request;
    struct status_server *server = context;
    if (!is_allowed(server, connection))
        return respond(connection, MHD_HTTP_UNAUTHORIZED, PLAIN,
                       "send a token as Authorization: Bearer TOKEN\n");
    if (!text_equal(method, MHD_HTTP_METHOD_GET) && !text_equal(method, MHD_HTTP_METHOD_HEAD))
        return respond(connection, MHD_HTTP_METHOD_NOT_ALLOWED, PLAIN, "use GET\n");
    pthread_mutex_lock(&server->lock);
    enum MHD_Result result = respond_with_page(server, connection, path);
    pthread_mutex_unlock(&server->lock);
    return result;
}

bool status_server_start(struct status_server *server, struct error *error) {
    return listener_start(&server->listener, handle, NULL, server, error);
}

void status_server_publish(struct status_server *server, struct buffer metrics,
                           struct buffer problems) {
    pthread_mutex_lock(&server->lock);
    buffer_free(&server->metrics);
    buffer_free(&server->problems);
    server->metrics = metrics;
    server->problems = problems;
    server->published_at = clock_steady();
    pthread_mutex_unlock(&server->lock);
}

void status_server_close(struct status_server *server) {
    listener_close(&server->listener);
    buffer_free(&server->metrics);
    buffer_free(&server->problems);
}
