/* One POST for each record. */
#include <stdio.h>

#include "sensor/output/format/format.h"
#include "sensor/output/sinks/http.h"
#include "sensor/output/sinks/template.h"

struct webhook {
    struct http *http;
    char *url;
    enum format format;
    json_t *template; /* or NULL, to send the record itself */
};

static void *webhook_open(const struct transport_setup *setup, struct error *error) {
    const char *name = sink_setting(setup->sink, "template");
    json_t *template = name ? template_load(name, error) : NULL;
    struct http *http = template || !name ? http_new(setup->sink, "Bearer", error) : NULL;
    if (!http) {
        json_decref(template);
        return NULL;
    }
    struct webhook *webhook = arena_alloc(setup->arena, sizeof *webhook);
    *webhook = (struct webhook){http, arena_strdup(setup->arena, setup->sink->url), setup->format,
                                template};
    return webhook;
}

static enum send_outcome webhook_send(void *state, struct attempt *attempt) {
    struct webhook *webhook = state;
    char key[sizeof "Idempotency-Key: " + DELIVERY_ID_SIZE];
    snprintf(key, sizeof key, "Idempotency-Key: %s", attempt->deliveries[0]->id);
    struct buffer body = {0};
    if (webhook->template)
        template_fill(webhook->template, attempt->deliveries[0]->record, webhook->format, &body);
    else
        format_record(webhook->format, attempt->deliveries[0]->record, &body);
    const char *type = webhook->template || format_is_json(webhook->format)
                           ? "application/json"
                           : "text/plain; charset=utf-8";
    struct http_reply reply;
    enum send_outcome outcome =
        http_call(webhook->http, &(struct http_post_request){webhook->url, &body, type, key},
                  attempt, &reply);
    buffer_free(&body);
    if (outcome != OUTCOME_PROGRESS)
        return outcome;
    /* Teams's older connectors say 200 even when they throttle. */
    if (reply.excerpt && strstr(reply.excerpt, "Microsoft Teams endpoint returned HTTP error 429"))
        reply.status = 429;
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
    json_decref(webhook->template);
}

const struct transport_type transport_webhook = {
    .name = "webhook",
    .keys = {"template"},
    .over_http = true,
    .format = FORMAT_JSON,
    .batch = 1,
    .open = webhook_open,
    .send = webhook_send,
    .probe = webhook_probe,
    .close = webhook_close,
};
