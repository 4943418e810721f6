/* One POST for each record. */
#include <stdio.h>
#include <stdlib.h>

#include "parsers/base/memory.h"
#include "sensor/format/format.h"
#include "sensor/sinks/http.h"

struct webhook {
    struct http *http;
    char *url;
    enum format format;
};

static void *webhook_open(const struct transport_setup *setup, struct error *error) {
    struct http *http = http_new(setup->sink, "Bearer", error);
    if (!http)
        return NULL;
    struct webhook *webhook = must_alloc(sizeof *webhook);
    *webhook = (struct webhook){http, must_strdup(setup->sink->url), setup->format};
    return webhook;
}

static enum outcome webhook_send(void *state, struct attempt *attempt) {
    struct webhook *webhook = state;
    char key[sizeof "Idempotency-Key: " + DELIVERY_ID_SIZE];
    snprintf(key, sizeof key, "Idempotency-Key: %s", attempt->parcels[0]->id);
    struct buffer body = {0};
    format_record(webhook->format, attempt->parcels[0]->record, &body);
    const char *type =
        format_is_json(webhook->format) ? "application/json" : "text/plain; charset=utf-8";
    struct http_reply reply;
    enum outcome outcome = http_call(
        webhook->http, &(struct http_request){webhook->url, &body, type, key}, attempt, &reply);
    buffer_free(&body);
    if (outcome != OUTCOME_PROGRESS)
        return outcome;
    if (reply.status / 100 == 2)
        return attempt_sent(attempt, 1);
    outcome = http_failure(&reply, NULL, attempt);
    return reply.status == 409 ? OUTCOME_SPLIT : outcome; /* a conflict is this record's alone */
}

/* Any request could set something off, so the credentials go unchecked. */
static bool webhook_probe(void *state, struct error *error) {
    struct webhook *webhook = state;
    return http_reach(webhook->http, webhook->url, error);
}

static void webhook_close(void *state) {
    struct webhook *webhook = state;
    http_free(webhook->http);
    free(webhook->url);
    free(webhook);
}

const struct transport_type transport_webhook = {1, webhook_open, webhook_send, webhook_probe,
                                                 webhook_close};
