#include "sensor/service/http/feed_server.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/base/clock.h"
#include "sensor/base/list.h"
#include "sensor/service/http/upload.h"

enum { MAX_HELD_BYTES = 4 * MAX_UPLOAD_SIZE, FAREWELL_MS = 1000 };
/* What the senders with one limited token may have on the way at once. */
enum { TOKEN_BYTES = 2 * MAX_UPLOAD_SIZE, TOKEN_REQUESTS = 128 };

#define SLOW_AFTER (5 * SECOND) /* then a body gives up its memory to whoever needs it */
#define LONGEST_UPLOAD (5 * MINUTE)
#define DOUBT_LASTS (15 * MINUTE)
#define TOO_LARGE "the body is over 16 MiB; send less at once"

/* The listener's thread has it until it joins `arrived`, and again once it is resumed. */
struct request {
    struct upload upload;
    struct MHD_Connection *connection;
    size_t held; /* its share of `held_bytes` */
    nanos began; /* by the steady clock */
    bool receiving, handed_over;
    struct request *older, *newer; /* it is in one queue at a time */
};

struct request_queue {
    struct request *oldest, *newest;
};

struct feed_server {
    struct listener listener;
    struct bearer_tokens *tokens;
    int bell;
    _Atomic size_t held_bytes, owed_replies;
    _Atomic uint64_t refusals;

    /* The listener's thread only. */
    struct request_queue receiving;

    pthread_mutex_t lock;
    struct request_queue arrived;
    const char *pause_reason;

    /* The engine's thread only. */
    struct request_queue unread, unacknowledged;
    struct upload_output output;
    nanos heard_at;
};

static struct request *dequeue(struct request_queue *queue) {
    struct request *request = queue->oldest;
    if (request)
        LIST_UNLINK(queue, request);
    return request;
}

static enum MHD_Result reply(struct feed_server *server, const struct request *request) {
    struct buffer body = {0};
    pthread_mutex_lock(&server->lock); /* pairs with release() */
    upload_reply(&request->upload, &body);
    unsigned status = request->upload.status;
    pthread_mutex_unlock(&server->lock);
    server->refusals += status != MHD_HTTP_OK;
    enum MHD_Result result = respond(request->connection, status, "application/json", body.data);
    buffer_free(&body);
    return result;
}

static bool is_authorized(struct feed_server *server, struct request *request) {
    const char *authorization = request_header(request->connection, MHD_HTTP_HEADER_AUTHORIZATION);
    enum token_verdict verdict =
        tokens_check(server->tokens, authorization, &request->upload.arena, &request->upload.scope);
    return verdict == TOKEN_ACCEPTED ||
           (verdict == TOKEN_NONE_CONFIGURED && server->listener.loopback);
}

static const char *query_value(struct request *request, const char *name) {
    const char *value =
        MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
    return value && *value ? arena_strdup(&request->upload.arena, value) : NULL;
}

static void read_head(struct feed_server *server, struct request *request, const char *path,
                      const char *method) {
    struct upload *upload = &request->upload;
    const char *length = request_header(request->connection, MHD_HTTP_HEADER_CONTENT_LENGTH);
    const char *encoding = request_header(request->connection, MHD_HTTP_HEADER_CONTENT_ENCODING);
    const char *type = request_header(request->connection, MHD_HTTP_HEADER_CONTENT_TYPE);
    upload->host = query_value(request, "host");
    upload->gzip = encoding && strcasecmp(encoding, "gzip") == 0;
    if (!is_authorized(server, request))
        upload_refuse(upload, MHD_HTTP_UNAUTHORIZED, "send a token as Authorization: Bearer TOKEN");
    else if (request_header(request->connection, "Origin")) /* any web page can reach loopback */
        upload_refuse(upload, MHD_HTTP_FORBIDDEN, "requests from a browser are not taken");
    else if (!text_equal(path, "/feed") && !text_equal(path, "/") && !text_equal(path, "/v1/logs"))
        upload_refuse(upload, MHD_HTTP_NOT_FOUND, "post records to /feed, or OTLP to /v1/logs");
    else if (type && strstr(type, "protobuf"))
        upload_refuse(upload, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE,
                      "send OTLP as JSON: set the exporter's protocol to http/json");
    else if (!text_equal(method, MHD_HTTP_METHOD_POST))
        upload_refuse(upload, MHD_HTTP_METHOD_NOT_ALLOWED, "use POST");
    else if (encoding && !upload->gzip && strcasecmp(encoding, "identity") != 0)
        upload_refuse(upload, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE, "send the body plain or as gzip");
    else if (length && strtoull(length, NULL, 10) > MAX_UPLOAD_SIZE)
        upload_refuse(upload, MHD_HTTP_CONTENT_TOO_LARGE, TOO_LARGE);
}

/* Brings `held_bytes` in line with the body, and lets go of a body that is refused. */
static void recount(struct feed_server *server, struct request *request) {
    struct upload *upload = &request->upload;
    if (upload->status)
        buffer_free(&upload->body);
    server->held_bytes += upload->body.size - request->held;
    request->held = upload->body.size;
}

static bool exceeds_share(const struct feed_server *server, const struct request *request) {
    const struct token_scope *scope = &request->upload.scope;
    size_t bytes = 0, requests = 0;
    for (const struct request *each = server->receiving.oldest; each && scope_is_limited(scope);
         each = each->newer)
        if (each->upload.scope.number == scope->number) {
            bytes += each->held;
            requests++;
        }
    return bytes > TOKEN_BYTES || requests > TOKEN_REQUESTS;
}

static bool lacks_room(const struct feed_server *server, const struct request *request) {
    return server->held_bytes > MAX_HELD_BYTES || exceeds_share(server, request);
}

/* A sender that is over its share makes room only among those with its own token. */
static void drop_slow_bodies(struct feed_server *server, const struct request *request) {
    nanos horizon = clock_steady() - SLOW_AFTER;
    for (struct request *slow = server->receiving.oldest;
         slow && slow->began < horizon && lacks_room(server, request); slow = slow->newer) {
        if (slow == request || !slow->held ||
            (slow->upload.scope.number != request->upload.scope.number &&
             exceeds_share(server, request)))
            continue;
        upload_refuse(
            &slow->upload, MHD_HTTP_SERVICE_UNAVAILABLE,
            "the body came too slowly while others waited; try again, or send less at once");
        recount(server, slow);
    }
}

static void account_for_body(struct feed_server *server, struct request *request) {
    recount(server, request);
    if (request->upload.status || !lacks_room(server, request))
        return;
    drop_slow_bodies(server, request);
    if (lacks_room(server, request))
        upload_refuse(&request->upload, MHD_HTTP_SERVICE_UNAVAILABLE,
                      "too much is waiting; try again");
    recount(server, request);
}

static void stop_receiving(struct feed_server *server, struct request *request) {
    if (request->receiving)
        LIST_UNLINK(&server->receiving, request);
    request->receiving = false;
}

static void read_body(struct feed_server *server, struct request *request, struct cursor bytes) {
    struct upload *upload = &request->upload;
    if (!upload->status && upload->body.size + bytes.left > MAX_UPLOAD_SIZE)
        upload_refuse(upload, MHD_HTTP_CONTENT_TOO_LARGE, TOO_LARGE);
    if (!upload->status)
        buffer_add(&upload->body, bytes.at, bytes.left);
    account_for_body(server, request);
}

static bool hand_over(struct feed_server *server, struct request *request) {
    if (request->upload.gzip && !request->upload.status)
        upload_expand(&request->upload);
    account_for_body(server, request);
    stop_receiving(server, request);
    pthread_mutex_lock(&server->lock);
    if (server->pause_reason && !request->upload.status)
        upload_refuse(&request->upload, MHD_HTTP_SERVICE_UNAVAILABLE, server->pause_reason);
    bool taken = request->handed_over = !request->upload.status;
    if (taken) {
        server->owed_replies++;
        MHD_suspend_connection(request->connection);
        LIST_LINK_NEWEST(&server->arrived, request);
        eventfd_write(server->bell, 1);
    }
    pthread_mutex_unlock(&server->lock);
    return taken;
}

/* Called for the head, for each piece of the body, at its end, and again after a resume. */
static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *piece,
                              size_t *piece_size, void **slot) {
    (void)version;
    struct feed_server *server = context;
    struct request *request = *slot;
    if (!request) {
        *slot = request = must_alloc(sizeof *request);
        request->connection = connection;
        request->began = clock_steady();
        request->receiving = true;
        LIST_LINK_NEWEST(&server->receiving, request);
        read_head(server, request, path, method);
        account_for_body(server, request);
        return request->upload.status ? reply(server, request) : MHD_YES;
    }
    if (*piece_size) {
        read_body(server, request, cursor_of(piece, *piece_size));
        *piece_size = 0;
        return clock_steady() - request->began < LONGEST_UPLOAD ? MHD_YES : MHD_NO;
    }
    return !request->handed_over && hand_over(server, request) ? MHD_YES : reply(server, request);
}

static void complete(void *context, struct MHD_Connection *connection, void **slot,
                     enum MHD_RequestTerminationCode cause) {
    (void)connection, (void)cause;
    struct feed_server *server = context;
    struct request *request = *slot;
    if (!request)
        return;
    stop_receiving(server, request);
    pthread_mutex_lock(&server->lock); /* pairs with release() */
    server->held_bytes -= request->held;
    server->owed_replies -= request->handed_over;
    pthread_mutex_unlock(&server->lock);
    upload_free(&request->upload);
    free(request);
    *slot = NULL;
}

struct feed_server *feed_server_new(const struct config *config, struct bearer_tokens *tokens,
                                    const struct roster *roster, event_fn *emit, void *context,
                                    struct error *error) {
    struct feed_server *server = must_alloc(sizeof *server);
    pthread_mutex_init(&server->lock, NULL);
    struct listener_setup listen = listen_setup(config, config->listen.feeds);
    server->tokens = tokens;
    server->output = (struct upload_output){emit, context, .roster = roster};
    server->heard_at = clock_steady();
    server->bell = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (server->bell < 0)
        error_set(error, "cannot listen for feeds: %s", strerror(errno));
    else if (listener_bind(&server->listener, &listen, error))
        return server;
    feed_server_free(server);
    return NULL;
}

bool feed_server_start(struct feed_server *server, struct error *error) {
    return listener_start(&server->listener, handle, complete, server, error);
}

void feed_server_free(struct feed_server *server) {
    if (!server)
        return;
    feed_server_pause(server, "the sensor is stopping; try again");
    for (int waited = 0; server->owed_replies && waited < FAREWELL_MS; waited++)
        poll(NULL, 0, 1);
    listener_close(&server->listener);
    feed_tally_free(&server->output.tally);
    pthread_mutex_destroy(&server->lock);
    if (server->bell >= 0)
        close(server->bell);
    free(server);
}

const struct listener *feed_server_listener(const struct feed_server *server) {
    return &server->listener;
}

int feed_server_bell(const struct feed_server *server) {
    return server->bell;
}

static void take_arrivals(struct feed_server *server) {
    eventfd_t rings;
    pthread_mutex_lock(&server->lock);
    eventfd_read(server->bell, &rings);
    for (struct request *request; (request = dequeue(&server->arrived));)
        LIST_LINK_NEWEST(&server->unread, request);
    pthread_mutex_unlock(&server->lock);
}

bool feed_server_read(struct feed_server *server, const struct config *config,
                      const struct read_limit *limit) {
    server->output.config = config;
    take_arrivals(server);
    while (server->unread.oldest && !read_limit_reached(limit, clock_steady())) {
        struct upload *upload = &server->unread.oldest->upload;
        if (upload_read(upload, &server->output))
            continue;
        if (upload->status == MHD_HTTP_OK && upload->counts.records)
            server->heard_at = clock_steady();
        struct request *done = dequeue(&server->unread);
        LIST_LINK_NEWEST(&server->unacknowledged, done);
    }
    return server->unread.oldest != NULL;
}

bool feed_server_awaits_acknowledgement(const struct feed_server *server) {
    return server->unacknowledged.oldest != NULL;
}

/* Gives the requests back to the listener's thread, with their own status unless `refusal`. */
static void release(struct feed_server *server, struct request_queue *queue, const char *refusal) {
    pthread_mutex_lock(&server->lock);
    for (struct request *request; (request = dequeue(queue));) {
        if (refusal)
            upload_refuse(&request->upload, MHD_HTTP_SERVICE_UNAVAILABLE, refusal);
        MHD_resume_connection(request->connection);
    }
    pthread_mutex_unlock(&server->lock);
}

void feed_server_acknowledge(struct feed_server *server) {
    release(server, &server->unacknowledged, NULL);
}

void feed_server_pause(struct feed_server *server, const char *reason) {
    pthread_mutex_lock(&server->lock);
    server->pause_reason = reason;
    pthread_mutex_unlock(&server->lock);
    if (!reason)
        return;
    take_arrivals(server);
    release(server, &server->unread, reason);
    release(server, &server->unacknowledged, reason);
}

struct feed_stats feed_server_stats(const struct feed_server *server) {
    const struct upload_output *output = &server->output;
    bool doubted = output->doubted_at && clock_steady() - output->doubted_at < DOUBT_LASTS;
    return (struct feed_stats){.source = UPLOAD_SOURCE,
                               .doubt = doubted ? output->doubt.text : NULL,
                               .counts = server->output.tally.counts,
                               .heard_at = server->heard_at,
                               .behind = server->held_bytes};
}

uint64_t feed_server_refusals(const struct feed_server *server) {
    return server->refusals;
}

uint64_t feed_server_addresses_ignored(const struct feed_server *server) {
    return server->output.addresses_ignored;
}

json_t *feed_server_describe(const struct feed_server *server) {
    return feed_tally_describe(&server->output.tally, UPLOAD_SOURCE, NULL);
}
