/* Splunk's HTTP Event Collector. */
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>

#include "sensor/base/clock.h"
#include "sensor/base/hash.h"
#include "sensor/output/format/format.h"
#include "sensor/output/sinks/http.h"

enum {
    NO_DATA = 5,
    BAD_FORMAT = 6,
    BAD_INDEX = 7,
    CHANNEL_MISSING = 10,
    CHANNEL_BAD = 11,
    ACKS_DISABLED = 14
};
#define ACK_TIMEOUT (5 * MINUTE)
#define FIRST_POLL (50 * MILLISECOND)
#define LONGEST_POLL SECOND

static const char *const sourcetypes[] = {
    [FORMAT_TEXT] = "agenttap:text", [FORMAT_JSON] = "agenttap:json",
    [FORMAT_OCSF] = "agenttap:ocsf", [FORMAT_ECS] = "agenttap:ecs",
    [FORMAT_CEF] = "agenttap:cef",
};

struct splunk {
    struct http *http;
    const char *url, *ack_url, *channel;
    nanos ack_timeout;
    struct buffer metadata; /* the envelope's fields that never change, without the closing brace */
    enum format format;
};

static const char *collector_url(const char *url, struct arena *arena) {
    struct url_parts parts = url_split(url, arena);
    const char *missing = "/services/collector/event";
    if (strstr(parts.path, "/services/collector"))
        missing = "";
    return arena_printf(arena, "%s%s%s%s", parts.origin, parts.path, missing, parts.query);
}

static const char *ack_url(const char *collector, struct arena *arena) {
    struct url_parts parts = url_split(collector, arena);
    int prefix = (int)(strstr(parts.path, "/services/collector") - parts.path);
    return arena_printf(arena, "%s%.*s/services/collector/ack%s", parts.origin, prefix, parts.path,
                        parts.query);
}

/* Tokens with indexer acknowledgement insist on a GUID. Others ignore it. */
static const char *channel_header(const struct transport_setup *setup) {
    uint64_t high = hash_text(hash_text(0, setup->shared->sensor), setup->sink->name);
    uint64_t low = hash_number(high, 1);
    const char *hex = arena_printf(setup->arena, "%016" PRIx64 "%016" PRIx64, high, low);
    return arena_printf(setup->arena, "X-Splunk-Request-Channel: %.8s-%.4s-4%.3s-8%.3s-%.12s", hex,
                        hex + 8, hex + 13, hex + 17, hex + 20);
}

static void write_metadata(const struct transport_setup *setup, struct buffer *out) {
    const struct sink_config *sink = setup->sink;
    json_t *fields = json_pack("{s:s}", "source", "agenttap");
    record_set(fields, "sourcetype",
               json_text(sink_setting(sink, "sourcetype") ?: sourcetypes[setup->format]));
    record_set_known(fields, "host", json_text(setup->shared->sensor));
    record_set_known(fields, "index", json_text(sink_setting(sink, "index")));
    record_dump(fields, out);
    buffer_truncate(out, out->size - 1);
    json_decref(fields);
}

static void *splunk_open(const struct transport_setup *setup, struct error *error) {
    if (strstr(setup->sink->url, "/services/collector/raw")) {
        error_set(error, "its url names the raw endpoint; end it after the port");
        return NULL;
    }
    nanos ack_timeout = ACK_TIMEOUT;
    const char *given = sink_setting(setup->sink, "ack_timeout");
    if (given && (!duration_parse(given, &ack_timeout) || !ack_timeout)) {
        error_set(error, "ack_timeout \"%s\" is no duration; write one like 90s or 5m", given);
        return NULL;
    }
    struct http *http = http_new(setup->sink, "Splunk", error);
    if (!http)
        return NULL;
    http_keep_cookies(http); /* only the node that took a batch knows its acknowledgement */
    struct splunk *splunk = arena_alloc(setup->arena, sizeof *splunk);
    splunk->http = http;
    splunk->format = setup->format;
    splunk->url = collector_url(setup->sink->url, setup->arena);
    splunk->ack_url = ack_url(splunk->url, setup->arena);
    splunk->ack_timeout = ack_timeout;
    splunk->channel = channel_header(setup);
    write_metadata(setup, &splunk->metadata);
    return splunk;
}

static void add_envelope(const struct splunk *splunk, const json_t *record, struct buffer *out) {
    buffer_add(out, splunk->metadata.data, splunk->metadata.size);
    nanos time = record_time(record, "time");
    if (time)
        buffer_printf(out, ",\"time\":%" PRId64 ".%06" PRId64, time / SECOND, time % SECOND / 1000);
    json_t *document = format_document(splunk->format, record);
    buffer_add_text(out, ",\"event\":");
    record_dump(format_is_json(splunk->format) ? document : json_object_get(document, "message"),
                out);
    buffer_add_text(out, "}\n");
    json_decref(document);
}

static enum send_outcome post(struct splunk *splunk, const char *url, const struct buffer *body,
                              struct attempt *attempt, struct http_reply *reply) {
    struct http_post_request request = {url, body, "application/json", splunk->channel};
    return http_call(splunk->http, &request, attempt, reply);
}

static enum send_outcome judge(const struct http_reply *reply, struct attempt *attempt) {
    if (reply->status / 100 == 2 && (reply->json || !reply->size))
        return attempt_sent(attempt, attempt->count);
    if (reply->status / 100 == 2)
        return http_failure(reply, "not a reply of an event collector", attempt);
    enum send_outcome outcome = http_failure(reply, record_text(reply->json, "text"), attempt);
    if (reply->status != 400)
        return outcome;
    int64_t code = record_number(reply->json, "code");
    if (!code || code == BAD_INDEX || code == CHANNEL_MISSING || code == CHANNEL_BAD) {
        /* Every record would fare the same, so they wait for better settings. */
        attempt->retry_after = 5 * MINUTE;
        return OUTCOME_REFUSED;
    }
    const json_t *number = json_object_get(reply->json, "invalid-event-number");
    size_t bad = (size_t)json_integer_value(number);
    if (code != BAD_FORMAT || !json_is_integer(number) || bad >= attempt->count)
        return OUTCOME_SPLIT;
    /* Those before it were indexed, and those after it were not looked at. */
    delivery_reject(attempt->deliveries[bad], attempt->error.text);
    return attempt_sent(attempt, bad);
}

/* A token with indexer acknowledgement answers with a number, which older manuals show as text. */
static bool read_ack_id(const json_t *answer, int64_t *id) {
    const json_t *value = json_object_get(answer, "ackId") ?: json_object_get(answer, "ackID");
    *id = json_is_string(value) ? strtoll(json_string_value(value), NULL, 10)
                                : json_integer_value(value);
    return json_is_string(value) || json_is_integer(value);
}

static bool is_acknowledged(struct splunk *splunk, int64_t id, struct attempt *attempt) {
    struct buffer body = {0}, key = {0};
    buffer_printf(&key, "%" PRId64, id);
    buffer_printf(&body, "{\"acks\":[%s]}", key.data);
    struct http_reply reply;
    bool answered = post(splunk, splunk->ack_url, &body, attempt, &reply) == OUTCOME_PROGRESS;
    bool done =
        answered && (json_is_true(json_object_get(json_object_get(reply.json, "acks"), key.data)) ||
                     record_number(reply.json, "code") == ACKS_DISABLED);
    if (answered && reply.status / 100 != 2)
        http_failure(&reply, record_text(reply.json, "text"), attempt);
    buffer_free(&body);
    buffer_free(&key);
    return done;
}

/* Until the acknowledgement, Splunk holds the events only in memory. A poll that fails is tried
 * again, since sending the batch again would index it twice. */
static bool await_ack(struct splunk *splunk, int64_t id, struct attempt *attempt) {
    struct attempt last = {.stop = attempt->stop};
    nanos deadline = clock_steady() + splunk->ack_timeout;
    for (nanos pause = FIRST_POLL; !*attempt->stop && clock_steady() < deadline;
         pause = MIN(2 * pause, LONGEST_POLL)) {
        if (is_acknowledged(splunk, id, &last))
            return true;
        poll(NULL, 0, (int)(pause / MILLISECOND));
    }
    return error_set(&attempt->error, "Splunk took a batch but did not acknowledge indexing it%s%s",
                     *last.error.text ? ": " : "", last.error.text);
}

static enum send_outcome splunk_send(void *state, struct attempt *attempt) {
    struct splunk *splunk = state;
    struct buffer body = {0};
    for (size_t i = 0; i < attempt->count; i++)
        add_envelope(splunk, attempt->deliveries[i]->record, &body);
    struct http_reply reply;
    enum send_outcome outcome = post(splunk, splunk->url, &body, attempt, &reply);
    buffer_free(&body);
    if (outcome != OUTCOME_PROGRESS)
        return outcome;
    int64_t id;
    bool promised = read_ack_id(reply.json, &id);
    outcome = judge(&reply, attempt);
    if (outcome != OUTCOME_PROGRESS || !promised || await_ack(splunk, id, attempt))
        return outcome;
    for (size_t i = 0; i < attempt->count; i++)
        if (attempt->deliveries[i]->status == DELIVERY_SENT)
            attempt->deliveries[i]->status = DELIVERY_PENDING;
    return OUTCOME_RETRY;
}

/* The token is checked before the body, so "no data" means that it was accepted. */
static bool splunk_probe(void *state, struct error *error) {
    struct attempt attempt = {0};
    struct http_reply reply;
    struct splunk *splunk = state;
    bool fine =
        post(splunk, splunk->url, &(struct buffer){0}, &attempt, &reply) == OUTCOME_PROGRESS &&
        (record_number(reply.json, "code") == NO_DATA ||
         judge(&reply, &attempt) == OUTCOME_PROGRESS);
    *error = attempt.error;
    return fine;
}

static void splunk_close(void *state) {
    struct splunk *splunk = state;
    http_free(splunk->http);
    buffer_free(&splunk->metadata);
}

const struct transport_type transport_splunk = {
    .name = "splunk",
    .keys = {"index", "sourcetype", "ack_timeout"},
    .over_http = true,
    .format = FORMAT_JSON,
    .batch = 100,
    .open = splunk_open,
    .send = splunk_send,
    .probe = splunk_probe,
    .close = splunk_close,
};
