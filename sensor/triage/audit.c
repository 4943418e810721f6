#include "sensor/triage/audit.h"

#include <inttypes.h>
#include <poll.h>
#include <pwd.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sensor/base/clock.h"
#include "sensor/base/hash.h"
#include "sensor/sinks/sinks.h"

enum { POLL_MS = 50 };
#define SENSOR_PATIENCE SECOND
#define SINK_PATIENCE (5 * SECOND)

const char *audit_account(void) {
    static char number[sizeof "uid 4294967295"];
    const char *sudoer = getenv("SUDO_USER");
    if (sudoer && *sudoer && getuid() == 0)
        return sudoer;
    const struct passwd *account = getpwuid(getuid());
    snprintf(number, sizeof number, "uid %u", getuid());
    return account ? account->pw_name : number;
}

json_t *audit_new(const char *action, const char *actor, const json_t *session,
                  enum severity severity, const char *summary, ...) {
    static nanos latest; /* times give the order of a trail */
    latest = MAX(clock_wall(), latest + MILLISECOND);
    char id[ID_SIZE], *sentence = NULL;
    va_list args;
    va_start(args, summary);
    if (vasprintf(&sentence, summary, args) < 0)
        sentence = NULL;
    va_end(args);
    json_t *audit = record_new("audit");
    record_set(
        audit, "id",
        json_text(id_make(id, "audit\n%s\n%s\n%" PRId64 "\n%d", action, actor, latest, getpid())));
    record_set(audit, "time", json_time(latest));
    record_set(audit, "action", json_text(action));
    record_set(audit, "actor", json_text(actor));
    record_set(audit, "session", json_text(record_text(session, "id")));
    record_set(audit, "host", json_text(record_text(session, "host")));
    record_set(audit, "severity", json_text(severity_name(severity)));
    record_set(audit, "summary", json_text(sentence ?: action));
    record_set(audit, "details", json_pack("{s:o}", "account", json_text(audit_account())));
    free(sentence);
    return audit;
}

json_t *audit_details(const json_t *audit) {
    return json_object_get(audit, "details");
}

bool audit_store(struct casebook *book, struct store_decision change, const json_t *audits,
                 json_t *tickets, struct error *error) {
    struct arena arena = {0};
    struct store_document *documents = NULL;
    for (size_t i = 0; i < json_array_size(audits); i++) {
        const json_t *audit = json_array_get(audits, i);
        ARENA_PUSH(&arena, documents, change.document_count,
                   (struct store_document){"audit", record_text(audit, "id"), audit});
    }
    change.documents = documents;
    change.messages = audits;
    enum store_status status = redis_store_decide(book->store, &change, tickets);
    arena_free(&arena);
    return status == STORE_OK || casebook_fail(book, error);
}

/* The messages that are still in the outbox, by ticket. */
static json_t *still_waiting(struct casebook *book, const json_t *tickets) {
    json_t *waiting = json_object();
    for (size_t i = 0; i < json_array_size(tickets); i++) {
        const char *ticket = json_string_value(json_array_get(tickets, i));
        json_t *message;
        if (redis_store_peek(book->store, ticket, &message) == STORE_OK && message)
            record_set(waiting, ticket, message);
    }
    return waiting;
}

static bool send_all(const struct config *config, json_t *waiting, struct error *error) {
    struct sinks_setup setup = {.items = config->sinks,
                                .count = config->sink_count,
                                .sensor = config->sensor,
                                .redis = &config->redis};
    struct sinks *sinks = sinks_open(&setup, error);
    if (!sinks)
        return false;
    for (void *at = json_object_iter(waiting); at; at = json_object_iter_next(waiting, at))
        sinks_send(sinks, json_object_iter_value(at));
    return sinks_close(sinks, SINK_PATIENCE, error);
}

/* Printing here would not reach whatever reads the sensor's output. */
static bool can_deliver(const struct config *config) {
    for (size_t i = 0; i < config->sink_count; i++)
        if (config->sinks[i].type == SINK_STDOUT)
            return false;
    return config->sink_count > 0;
}

void audit_deliver(struct casebook *book, const json_t *tickets) {
    if (!can_deliver(book->config))
        return;
    json_t *waiting = still_waiting(book, tickets);
    nanos deadline = clock_steady() + SENSOR_PATIENCE;
    while (json_object_size(waiting) && clock_steady() < deadline) {
        poll(NULL, 0, POLL_MS);
        json_decref(waiting);
        waiting = still_waiting(book, tickets);
    }
    struct error error;
    if (json_object_size(waiting) && !send_all(book->config, waiting, &error))
        log_line("the audit record waits in Redis for a sensor to send it: %s", error.text);
    else
        for (void *at = json_object_iter(waiting); at; at = json_object_iter_next(waiting, at))
            redis_store_withdraw(book->store, json_object_iter_key(at));
    json_decref(waiting);
}
