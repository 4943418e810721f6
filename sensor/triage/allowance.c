#include "sensor/triage/allowance.h"

#include "parsers/base/text.h"
#include "parsers/base/timestamp.h"
#include "sensor/base/clock.h"
#include "sensor/correlate/approvals.h"
#include "sensor/format/words.h"
#include "sensor/triage/audit.h"

bool allowance_parse_expiry(const char *text, nanos *out, struct error *error) {
    nanos now = clock_wall();
    *out = 0;
    if (!text)
        return error_set(
            error, "give --expires: a date such as 2026-12-31, a duration such as 90d, or never");
    if (text_equal(text, "never"))
        return true;
    if (duration_parse(text, out))
        *out += now - now % SECOND;
    else if (time_parse(text, strlen(text), out) != TIME_OK)
        return error_set(
            error, "--expires \"%s\" is not understood; write 2026-12-31, 90d or never", text);
    else if (*out % DAY == 0 && !strchr(text, ':'))
        *out += DAY;
    if (*out >= TIME_MAX)
        return error_set(error, "--expires %s is too far away; write never", text);
    return *out > now || error_set(error, "--expires %s has already passed", text);
}

struct text_list allowance_split(struct text_list lists, struct arena *arena) {
    struct text_list items = {0};
    for (size_t i = 0; i < lists.count; i++)
        for (char *rest = arena_strdup(arena, lists.items[i]); rest;)
            ARENA_PUSH(arena, items.items, items.count, strsep(&rest, ","));
    return items;
}

bool allowance_parse_signals(struct text_list names, uint32_t *out, struct error *error) {
    for (size_t i = 0; i < names.count; i++) {
        enum signal signal = signal_named(names.items[i]);
        if (signal == SIGNAL_NONE)
            return error_set(error,
                             "there is no signal \"%s\"; those that need allowing are "
                             "overprivileged, credentials, production and destructive",
                             names.items[i]);
        *out |= SIGNAL_BIT(signal);
    }
    return true;
}

static bool is_from_dhcp(const json_t *session) {
    return text_equal(record_text(session, "host_known_from"), "dhcp");
}

bool allowance_fits(const struct approval *approval, const json_t *session) {
    struct arena arena = {0};
    struct occasion occasion = {.approvals = approval, .approval_count = 1, .arena = &arena};
    struct resolved_host host = {words_or(session, "host_id", ""), words_or(session, "host", ""),
                                 false};
    const char *user = record_text(session, "user");
    const json_t *providers = json_object_get(session, "providers");
    struct standing standing = {0};
    for (size_t i = 0; !standing.approval && i < MAX(json_array_size(providers), 1); i++) {
        const char *provider = json_string_value(json_array_get(providers, i));
        struct applicant applicant = {.agent = record_text(session, "agent"),
                                      .host = &host,
                                      .host_from_dhcp = is_from_dhcp(session),
                                      .users = {&user, 1},
                                      .providers = {&provider, provider != NULL},
                                      .time = record_time(session, "start")};
        approvals_apply(&occasion, &applicant, &standing);
    }
    arena_free(&arena);
    return standing.approval && !case_is_superseded(session);
}

/* Telemetry names the host and the user, and an approval would read a * in them as a pattern. */
static bool take_literal(const char *text, struct arena *arena, const char **out,
                         struct error *error) {
    *out = arena_strdup(arena, text);
    return !text || (*text && !strpbrk(text, "*?")) ||
           error_set(error, "an approval would read the name \"%s\" as a pattern", text);
}

static bool lists(struct text_list list, const char *text) {
    for (size_t i = 0; i < list.count; i++)
        if (text_equal(list.items[i], text))
            return true;
    return false;
}

bool allowance_for_session(const json_t *session, struct arena *arena, struct approval *approval,
                           struct error *error) {
    if (is_from_dhcp(session))
        return error_set(error, "the host's name is known only from DHCP, which satisfies no "
                                "approval; declare it under `hosts` in the configuration");
    if (!take_literal(record_text(session, "agent"), arena, &approval->agent, error) ||
        !take_literal(words_or(session, "host_id", ""), arena, &approval->host, error) ||
        !take_literal(record_text(session, "user"), arena, &approval->user, error))
        return false;
    const json_t *providers = json_object_get(session, "providers");
    for (size_t i = 0; i < json_array_size(providers); i++) {
        const char *name;
        if (!take_literal(json_string_value(json_array_get(providers, i)), arena, &name, error))
            return false;
        if (name && !lists(approval->providers, name))
            ARENA_PUSH(arena, approval->providers.items, approval->providers.count, name);
    }
    return true;
}

uint32_t allowance_needed(const json_t *session) {
    static const enum signal risky[] = {SIGNAL_OVERPRIVILEGED, SIGNAL_CREDENTIALS,
                                        SIGNAL_PRODUCTION, SIGNAL_DESTRUCTIVE};
    uint32_t needed = 0;
    for (size_t i = 0; i < COUNT(risky); i++)
        if (record_lists(session, "signals", signal_name(risky[i])))
            needed |= SIGNAL_BIT(risky[i]);
    return needed;
}

void allowance_name_signals(struct buffer *out, uint32_t signals) {
    for (enum signal signal = SIGNAL_HARNESS; signal < SIGNAL_COUNT; signal++)
        if (signals & SIGNAL_BIT(signal))
            buffer_printf(out, "%s%s", signals & (SIGNAL_BIT(signal) - 1) ? "," : "",
                          signal_name(signal));
}

struct reach {
    struct allowance_change *change;
    struct table partitions;
};

static bool note_if_fitting(void *context, json_t *session) {
    struct reach *reach = context;
    if (!allowance_fits(reach->change->approval, session))
        return true;
    reach->change->fitting++;
    bool nameless = text_equal(record_text(session, "host_known_from"), "address");
    struct identity host = {nameless ? NULL : "feed", words_or(session, "host", ""),
                            words_or(session, "host_id", "")};
    char name[PARTITION_SIZE];
    host_partition(&host, name);
    table_get(&reach->partitions, name, strlen(name), 0, NULL);
    return true;
}

static json_t *audit_of(const struct allowance_change *change, json_t *approval) {
    struct buffer terms = {0};
    words_approval(&terms, approval);
    json_t *audit =
        audit_new(change->remove ? "allow-remove" : "allow-add", change->actor, change->session,
                  SEVERITY_INFO, "%s %s the approval %s: %s.%s%s", change->actor,
                  change->remove ? "removed" : "added", change->approval->id, terms.data,
                  change->note ? " " : "", change->note ?: "");
    record_set_known(audit_details(audit), "note", json_text(change->note));
    json_object_set(audit_details(audit), "approval", approval);
    buffer_free(&terms);
    return audit;
}

bool allowance_store(struct casebook *book, struct allowance_change *change, json_t *audits,
                     json_t *tickets, struct error *error) {
    struct reach reach = {.change = change};
    struct arena arena = {0};
    json_t *approval = approval_to_json(change->approval), *stored = json_copy(approval);
    json_array_append_new(audits, audit_of(change, approval));
    record_set(stored, "added_by", json_text(change->actor));
    record_set(stored, "added", json_time(clock_wall()));
    struct store_decision decision = {.approval_id = change->approval->id,
                                      .approval = change->remove ? NULL : stored};
    bool done = casebook_sessions(book, note_if_fitting, &reach, error);
    TABLE_EACH(char, partition, &reach.partitions)
        ARENA_PUSH(&arena, decision.wake.items, decision.wake.count, table_key(partition));
    done = done && audit_store(book, decision, audits, tickets, error);
    json_decref(approval);
    json_decref(stored);
    table_free(&reach.partitions);
    arena_free(&arena);
    return done;
}
