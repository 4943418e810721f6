/* The _bulk API of Elasticsearch and OpenSearch. Each record is a `create` under its own id, which
 * data streams require and which makes a retry harmless. */
#include "parsers/base/text.h"
#include "sensor/base/clock.h"
#include "sensor/output/format/format.h"
#include "sensor/output/sinks/http.h"

struct elastic {
    struct http *http;
    const char *url;
    const char *index; /* for the action lines, or NULL where the url names it */
    enum format format;
};

/* A path in the url is the index, unless `index` is given too: then it is a proxy's prefix. */
static void choose_url(struct elastic *elastic, const struct sink_config *sink,
                       struct arena *arena) {
    struct url_parts parts = url_split(sink->url, arena);
    const char *index = sink_setting(sink, "index");
    if (!index && (!*parts.path || text_equal(parts.path, "/_bulk")))
        index = "agenttap";
    const char *rest = index ? arena_printf(arena, "/%s/_bulk", index) : "/_bulk";
    if (text_ends(parts.path, "/_bulk")) {
        rest = "";
        elastic->index = arena_strdup(arena, index);
    }
    elastic->url = arena_printf(arena, "%s%s%s%s", parts.origin, parts.path, rest, parts.query);
}

static bool is_index_name(const char *name) {
    return *name && !strchr("-_+", *name) &&
           !strpbrk(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ\\/*?\"<>| ,#:%");
}

static void *elastic_open(const struct transport_setup *setup, struct error *error) {
    const struct sink_config *sink = setup->sink;
    const char *index = sink_setting(sink, "index");
    if (index && !is_index_name(index)) {
        error_set(error, "\"%s\" cannot name an index; use lower-case letters, digits, . and -",
                  index);
        return NULL;
    }
    struct http *http = http_new(sink, "ApiKey", error);
    if (!http)
        return NULL;
    struct elastic *elastic = arena_alloc(setup->arena, sizeof *elastic);
    elastic->http = http;
    elastic->format = setup->format;
    choose_url(elastic, sink, setup->arena);
    return elastic;
}

static void add_line(json_t *value, struct buffer *out) {
    record_dump(value, out);
    buffer_add_char(out, '\n');
    json_decref(value);
}

static void add_item(const struct elastic *elastic, const struct delivery *delivery,
                     struct buffer *out) {
    add_line(json_pack("{s:{s:s, s:s*}}", "create", "_id", delivery->id, "_index", elastic->index),
             out);
    json_t *document = format_document(elastic->format, delivery->record);
    nanos time = record_time(delivery->record, "time");
    record_set(document, "@timestamp", json_time(time ? time : clock_wall()));
    add_line(document, out);
}

/* The type too, since a reason can be as short as "closed". */
static const char *reason_of(const json_t *answer, struct error *room) {
    const json_t *error = json_object_get(answer, "error");
    const char *type = record_text(error, "type"), *reason = record_text(error, "reason");
    if (!type || !reason)
        return type ?: reason ?: json_string_value(error);
    error_set(room, "%s: %s", type, reason);
    return room->text;
}

/* Whether an item's 400 is about the index or the cluster, so that every record would get it and
 * the same one will go through later. */
static bool is_receivers_state(const char *reason) {
    static const char *const patterns[] = {
        "index_closed_exception*",
        "*validation_exception: *shards open*",
        "invalid_index_name_exception*",
        "illegal_argument_exception: no write index*",
        "illegal_argument_exception: pipeline with id*",
    };
    return list_has_glob(LIST_OF(patterns), reason);
}

static enum send_outcome judge_items(const json_t *items, struct attempt *attempt) {
    enum send_outcome worst = OUTCOME_PROGRESS;
    struct attempt one = {0};
    for (size_t i = 0; i < attempt->count; i++) {
        const json_t *item = json_object_iter_value(json_object_iter(json_array_get(items, i)));
        struct http_reply reply = {.status = (long)record_number(item, "status")};
        if (reply.status / 100 == 2 || reply.status == 409) { /* 409: stored by an earlier try */
            attempt->deliveries[i]->status = DELIVERY_SENT;
            continue;
        }
        struct error room;
        const char *reason = reason_of(item, &room);
        enum send_outcome outcome = http_failure(&reply, reason, &one);
        if (outcome == OUTCOME_SPLIT && is_receivers_state(reason))
            outcome = OUTCOME_RETRY;
        if (outcome == OUTCOME_SPLIT) {
            delivery_reject(attempt->deliveries[i], one.error.text);
        } else if (worst != OUTCOME_RETRY) {
            worst = outcome;
            attempt->error = one.error;
        }
    }
    return worst;
}

static enum send_outcome judge(const struct http_reply *reply, struct attempt *attempt) {
    if (reply->status / 100 != 2) {
        enum send_outcome outcome =
            http_failure(reply, reason_of(reply->json, &(struct error){0}), attempt);
        /* Bad records are named one by one, so a 400 for all of them is about the settings. */
        return reply->status == 400 ? OUTCOME_REFUSED : outcome;
    }
    const json_t *items = json_object_get(reply->json, "items");
    if (json_is_false(json_object_get(reply->json, "errors")))
        return attempt_sent(attempt, attempt->count);
    if (json_array_size(items) != attempt->count)
        return http_failure(reply, "not a reply of the _bulk API", attempt);
    return judge_items(items, attempt);
}

static enum send_outcome post(struct elastic *elastic, const struct buffer *body,
                              struct attempt *attempt, struct http_reply *reply) {
    struct http_post_request request = {elastic->url, body, "application/x-ndjson", NULL};
    return http_call(elastic->http, &request, attempt, reply);
}

static enum send_outcome elastic_send(void *state, struct attempt *attempt) {
    struct buffer body = {0};
    for (size_t i = 0; i < attempt->count; i++)
        add_item(state, attempt->deliveries[i], &body);
    struct http_reply reply;
    enum send_outcome outcome = post(state, &body, attempt, &reply);
    buffer_free(&body);
    return outcome == OUTCOME_PROGRESS ? judge(&reply, attempt) : outcome;
}

/* Credentials are checked before the body, so a complaint about that means they were accepted. */
static bool elastic_probe(void *state, struct error *error) {
    struct attempt attempt = {0};
    struct http_reply reply;
    bool answered = post(state, &(struct buffer){0}, &attempt, &reply) == OUTCOME_PROGRESS;
    bool fine = answered && reply.json && (reply.status == 400 || reply.status == 200);
    if (answered && !fine)
        http_failure(&reply, reason_of(reply.json, &(struct error){0}), &attempt);
    *error = attempt.error;
    return fine;
}

static void elastic_close(void *state) {
    struct elastic *elastic = state;
    http_free(elastic->http);
}

const struct transport_type transport_elastic = {
    .name = "elastic",
    .keys = {"index"},
    .over_http = true,
    .format = FORMAT_ECS,
    .batch = 200,
    .open = elastic_open,
    .send = elastic_send,
    .probe = elastic_probe,
    .close = elastic_close,
};
