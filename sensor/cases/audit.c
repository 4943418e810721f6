#include "sensor/cases/audit.h"

#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <pwd.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sensor/base/clock.h"
#include "sensor/base/hash.h"
#include "sensor/output/sinks/sinks.h"

enum { POLL_MS = 50, STORED_AT_ONCE = 500 };
#define MICROSECOND (MILLISECOND / 1000)
#define SENSOR_PATIENCE SECOND
#define SINK_PATIENCE (5 * SECOND)

const char *audit_account(void) {
    static char name[LOGIN_NAME_MAX];
    const char *sudoer = getenv("SUDO_USER");
    if (sudoer && *sudoer && getuid() == 0)
        return sudoer;
    if (*name)
        return name;
    const struct passwd *account = getpwuid(getuid());
    if (account)
        snprintf(name, sizeof name, "%s", account->pw_name);
    else
        snprintf(name, sizeof name, "uid %u", getuid());
    return name;
}

json_t *audit_add(struct receipt *receipt, const char *action, struct actor actor,
                  enum severity severity, const char *summary, ...) {
    static nanos latest; /* times give the order of a trail */
    latest = MAX(clock_wall(), latest + MICROSECOND);
    char id[ID_SIZE], *sentence = NULL;
    va_list args;
    va_start(args, summary);
    if (vasprintf(&sentence, summary, args) < 0)
        sentence = NULL;
    va_end(args);
    id_make(id, "audit\n%s\n%s\n%" PRId64 "\n%d", action, actor.name, latest, getpid());
    json_t *audit = record_new("audit");
    record_set(audit, "id", json_text(id));
    record_set(audit, "time", json_time(latest));
    record_set(audit, "action", json_text(action));
    record_set(audit, "actor", json_text(actor.name));
    record_set(audit, "session", json_null());
    record_set(audit, "host", json_null());
    record_set(audit, "severity", json_text(severity_name(severity)));
    record_set(audit, "summary", json_text(sentence ?: action));
    record_set(audit, "details", json_pack("{s:o}", "account", json_text(audit_account())));
    record_set_known(audit_details(audit), "console_client", json_text(actor.client));
    free(sentence);
    receipt->audits = receipt->audits ?: json_array();
    json_array_append_new(receipt->audits, audit);
    return audit;
}

void audit_set_target(json_t *audit, struct case_target target) {
    const struct subject *who = (target.session ?: target.file->sessions)->who;
    record_set(audit, "session", json_text(target.session ? target.session->id : NULL));
    record_set(audit, "group", json_text(target.file->id));
    record_set(audit, "host", json_text(who->host));
    record_set(audit, "host_id", json_text(who->host_id));
}

json_t *audit_details(const json_t *audit) {
    return json_object_get(audit, "details");
}

/* A decision must outlast its session, and the totals that it bears on. */
static nanos audit_lifetime(const struct config *config) {
    return MAX(config->usage_days, 2 * config->lookback_days) * DAY;
}

static bool store_some(struct casebook *book, struct store_decision change, struct receipt *receipt,
                       size_t count) {
    struct store_document documents[STORED_AT_ONCE];
    json_t *messages = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *audit = json_array_get(receipt->audits, receipt->stored + i);
        json_array_append(messages, audit);
        documents[i] = (struct store_document){"audit", record_text(audit, "id"), audit,
                                               audit_lifetime(book->config)};
    }
    change.documents = documents;
    change.document_count = count;
    change.messages = messages;
    bool stored = book->store->ops->decide(book->store, &change, receipt->tickets) == STORE_OK;
    receipt->stored += stored ? count : 0;
    json_decref(messages);
    return stored;
}

bool audit_store(struct casebook *book, struct store_decision change, struct receipt *receipt,
                 struct error *error) {
    receipt->tickets = receipt->tickets ?: json_array();
    for (size_t left; (left = json_array_size(receipt->audits) - receipt->stored);)
        if (!store_some(book, left > STORED_AT_ONCE ? (struct store_decision){0} : change, receipt,
                        MIN(left, STORED_AT_ONCE)))
            return casebook_fail(book, error);
    return true;
}

void receipt_free(struct receipt *receipt) {
    json_decref(receipt->audits);
    json_decref(receipt->tickets);
    *receipt = (struct receipt){0};
}

/* The messages that are still in the outbox, by ticket. */
static json_t *still_waiting(struct casebook *book, const json_t *tickets) {
    json_t *waiting = json_object();
    for (size_t i = 0; i < json_array_size(tickets); i++) {
        const char *ticket = json_string_value(json_array_get(tickets, i));
        json_t *message;
        if (book->store->ops->peek(book->store, ticket, &message) == STORE_OK && message)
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
        if (text_equal(config->sinks[i].type, "stdout"))
            return false;
    return config->sink_count > 0;
}

void audit_deliver(struct casebook *book, const struct receipt *receipt) {
    const json_t *tickets = receipt->tickets;
    if (!tickets || !can_deliver(book->config))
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
        log_line("the audit record waits in %s for a sensor to send it: %s", book->store->name,
                 error.text);
    else
        for (void *at = json_object_iter(waiting); at; at = json_object_iter_next(waiting, at))
            book->store->ops->withdraw(book->store, json_object_iter_key(at));
    json_decref(waiting);
}
