/* The Redis Stream sink. */
#include <stdlib.h>

#include "parsers/base/memory.h"
#include "sensor/output/format/format.h"
#include "sensor/output/sinks/transport.h"
#include "sensor/store/redis/client/connection.h"

#define STREAM_LENGTH "100000"

struct stream {
    struct redis_connection *connection;
    char *key;
    enum format format;
};

static struct redis_config own_server(const struct sink_config *sink) {
    return (struct redis_config){.url = sink->url,
                                 .user = sink->user,
                                 .password = sink->password,
                                 .ca_file = sink->ca_file,
                                 .cert_file = sink->cert_file,
                                 .key_file = sink->key_file,
                                 .timeout = sink->timeout};
}

static void *stream_open(const struct transport_setup *setup, struct error *error) {
    const struct sink_config *sink = setup->sink;
    const struct redis_config *shared = setup->shared->redis;
    if (!sink->url && !(shared && (shared->url || shared->sentinels.count))) {
        error_set(error, "there is no Redis to send to; give the sink a url, or set redis.url");
        return NULL;
    }
    struct redis_config server = sink->url ? own_server(sink) : *shared;
    struct redis_connection *connection = redis_connection_new(&server, error);
    if (!connection)
        return NULL;
    struct stream *stream = arena_alloc(setup->arena, sizeof *stream);
    const char *key = sink_setting(sink, "stream") ?: "agenttap:alerts";
    *stream = (struct stream){connection, arena_strdup(setup->arena, key), setup->format};
    return stream;
}

static enum send_outcome stream_send(void *state, struct attempt *attempt) {
    struct stream *stream = state;
    struct redis_command *commands = must_alloc(attempt->count * sizeof *commands);
    struct buffer text = {0};
    for (size_t i = 0; i < attempt->count; i++) {
        const struct delivery *delivery = attempt->deliveries[i];
        buffer_truncate(&text, 0);
        format_record(stream->format, delivery->record, &text);
        commands[i] =
            REDIS_COMMAND("XADD", stream->key, "MAXLEN", "~", STREAM_LENGTH, "*", "id",
                          delivery->id, "type", record_text(delivery->record, "type"), "record");
        redis_add(&commands[i], text.data, text.size);
    }
    size_t added = redis_call_all(stream->connection, commands, attempt->count);
    for (size_t i = 0; i < attempt->count; i++)
        redis_command_free(&commands[i]);
    free(commands);
    buffer_free(&text);
    attempt_sent(attempt, added);
    if (added == attempt->count)
        return OUTCOME_PROGRESS;
    error_set(&attempt->error, "%s", redis_error(stream->connection));
    return redis_refused(stream->connection) ? OUTCOME_REFUSED : OUTCOME_RETRY;
}

static bool stream_probe(void *state, struct error *error) {
    struct stream *stream = state;
    struct redis_command command = REDIS_COMMAND("XLEN", stream->key);
    redisReply *reply = redis_call(stream->connection, &command);
    redis_command_free(&command);
    if (!reply)
        return error_set(error, "%s", redis_error(stream->connection));
    freeReplyObject(reply);
    return true;
}

static void stream_close(void *state) {
    struct stream *stream = state;
    redis_connection_free(stream->connection);
}

const struct transport_type transport_redis = {
    .name = "redis",
    .keys = {"stream"},
    .format = FORMAT_JSON,
    .batch = 200,
    .open = stream_open,
    .send = stream_send,
    .probe = stream_probe,
    .close = stream_close,
};
