#include "sensor/cases/allowance.h"

#include "parsers/base/timestamp.h"
#include "sensor/base/clock.h"
#include "sensor/facts/identity.h"
#include "sensor/output/format/words.h"

enum { SHORTEST_ID = 4 };

static bool parse_expiry(const char *text, nanos *out, struct error *error) {
    nanos now = clock_wall();
    if (!text)
        return error_set(error, "say when it expires: a date such as 2026-12-31, a duration such "
                                "as 90d, or never");
    if (text_equal(text, "never"))
        return true;
    if (duration_parse(text, out))
        *out += now - now % SECOND;
    else if (time_parse(text, strlen(text), out) != TIME_OK)
        return error_set(
            error, "the expiry \"%s\" is not understood; write 2026-12-31, 90d or never", text);
    else if (time_is_bare_date(text, *out))
        *out += DAY;
    if (*out >= TIME_MAX)
        return error_set(error, "the expiry %s is too far away; write never", text);
    return *out > now || error_set(error, "the expiry %s has already passed", text);
}

static bool parse_start(const char *text, nanos *out, struct error *error) {
    if (text_equal(text, "now")) {
        *out = clock_wall() / SECOND * SECOND;
        return true;
    }
    return !text || time_parse(text, strlen(text), out) == TIME_OK ||
           error_set(error, "the start \"%s\" is not understood; write 2026-10-05 or now", text);
}

static struct text_list split(struct text_list lists, struct arena *arena) {
    struct text_list items = {0};
    VIEW_EACH(list, lists)
        for (char *rest = arena_strdup(arena, *list); rest;) {
            rest += strspn(rest, " ");
            ARENA_PUSH(arena, items.items, items.count, strsep(&rest, ","));
        }
    return items;
}

static bool parse_signals(const struct rules *rules, struct text_list names, signal_set *out,
                          struct error *error) {
    for (size_t i = 0; i < names.count; i++) {
        signal_set signal = SIGNAL_BIT(signal_named(names.items[i])) & rules_signals(rules);
        if (!signal) {
            struct buffer risks = {0};
            allowance_name_signals(&risks, rules_risk_signals(rules) & rules_signals(rules));
            error_set(error, "there is no signal \"%s\"; those that need allowing are %s",
                      names.items[i], risks.data);
            buffer_free(&risks);
            return false;
        }
        *out |= signal;
    }
    return true;
}

static bool has_blank_limit(const struct approval *approval) {
    const char *const limits[] = {approval->agent, approval->host, approval->user};
    bool blank = false;
    for (size_t i = 0; i < COUNT(limits); i++)
        blank |= limits[i] && is_blank(limits[i]);
    VIEW_EACH(provider, approval->providers)
        blank |= is_blank(*provider);
    return blank;
}

bool allowance_parse(const struct rules *rules, const struct allowance_terms *terms,
                     struct arena *arena, struct approval *approval, struct error *error) {
    approval->providers = split(terms->providers, arena);
    if (has_blank_limit(approval))
        return error_set(
            error, "the agent, host, user or a provider is blank; fill it in or leave it out");
    return parse_start(terms->starts, &approval->starts, error) &&
           parse_expiry(terms->expires, &approval->expires, error) &&
           parse_signals(rules, split(terms->signals, arena), &approval->allow_signals, error);
}

/* Telemetry names the host and the user, and an approval would read a * in them as a pattern. */
static bool take_literal(const char *text, struct arena *arena, const char **out,
                         struct error *error) {
    *out = arena_strdup(arena, text);
    return !text || (*text && !strpbrk(text, "*?")) ||
           error_set(error, "an approval would read the name \"%s\" as a pattern", text);
}

bool allowance_for_subject(const struct subject *who, struct arena *arena,
                           struct approval *approval, struct error *error) {
    if (text_equal(who->host_known_from, "dhcp"))
        return error_set(error, "the host's name is known only from DHCP, which satisfies no "
                                "approval; declare it under `hosts` in the configuration");
    if (!take_literal(who->agent, arena, &approval->agent, error) ||
        !take_literal(who->host_id, arena, &approval->host, error) ||
        !take_literal(who->user, arena, &approval->user, error))
        return false;
    VIEW_EACH(provider, who->providers) {
        const char *name;
        if (!take_literal(*provider, arena, &name, error))
            return false;
        list_add_once(&approval->providers, name, arena);
    }
    return true;
}

signal_set allowance_needed(const struct rules *rules, const struct case_session *session) {
    return session->signals & rules_risk_signals(rules) & rules_signals(rules);
}

void allowance_name_signals(struct buffer *out, signal_set signals) {
    SIGNALS_EACH(signal, signals)
        buffer_printf(out, "%s%s", signal_name(signal), signal_after(signals, signal) ? "," : "");
}

/* Whether it fits the session's agent, host, user and start, and one of its providers. */
static bool fits(struct casebook *book, const struct approval *approval,
                 struct case_session *session) {
    const struct subject *who = session->who;
    if (case_is_superseded(session) ||
        text_equal(casebook_outcome(book, session)->verdict, "malicious"))
        return false;
    signal_set allowed;
    for (size_t i = 0; i < MAX(who->providers.count, 1); i++) {
        struct text_list one = {who->providers.count ? &who->providers.items[i] : NULL,
                                MIN(who->providers.count, 1)};
        if (approvals_cover((struct approval_list){&approval, 1}, who, one, session->start,
                            session->start, &allowed))
            return true;
    }
    return false;
}

static struct text_list partitions_reached(struct casebook *book, struct allowance_change *change,
                                           struct arena *arena) {
    struct table seen = {0};
    struct text_list names = {0};
    TABLE_EACH(struct case_session, session, &book->sessions) {
        if (!fits(book, change->approval, session))
            continue;
        change->fitting++;
        const struct subject *who = session->who;
        bool nameless = text_equal(who->host_known_from, "address"), added;
        char name[PARTITION_SIZE];
        host_partition(&(struct identity){nameless ? NULL : "feed", who->host, who->host_id}, name);
        table_get(&seen, name, strlen(name), 0, &added);
        if (added)
            ARENA_PUSH(arena, names.items, names.count, arena_strdup(arena, name));
    }
    table_free(&seen);
    return names;
}

static void add_audit(struct casebook *book, const struct allowance_change *change,
                      json_t *approval, struct receipt *receipt, struct arena *arena) {
    struct buffer terms = {0};
    struct approval_view view = view_approval(approval, arena);
    words_approval(&terms, &view);
    json_t *audit = audit_add(receipt, change->remove ? "allow-remove" : "allow-add", change->actor,
                              SEVERITY_INFO, "%s %s the approval %s: %s.%s%s", change->actor.name,
                              change->remove ? "removed" : "added", change->approval->id,
                              terms.data, change->note ? " " : "", change->note ?: "");
    struct case_session *session =
        change->session ? table_find(&book->sessions, change->session, strlen(change->session))
                        : NULL;
    if (session)
        audit_set_target(audit, (struct case_target){session->file, session});
    record_set_known(audit_details(audit), "note", json_text(change->note));
    json_object_set(audit_details(audit), "approval", approval);
    buffer_free(&terms);
}

bool allowance_store(struct casebook *book, struct allowance_change *change,
                     struct receipt *receipt, struct error *error) {
    if (!casebook_load(book, error))
        return false;
    struct arena arena = {0};
    json_t *approval = approval_to_json(change->approval), *stored = json_copy(approval);
    add_audit(book, change, approval, receipt, &arena);
    record_set(stored, "added_by", json_text(change->actor.name));
    record_set(stored, "added", json_time(clock_wall()));
    struct store_decision decision = {.approval_id = change->approval->id,
                                      .approval = change->remove ? NULL : stored,
                                      .wake = partitions_reached(book, change, &arena)};
    bool done = audit_store(book, decision, receipt, error);
    json_decref(approval);
    json_decref(stored);
    arena_free(&arena);
    return done;
}

const struct approval *allowance_find(const struct casebook *book, const char *id,
                                      struct error *error) {
    const struct approval *found = NULL;
    size_t stored = 0;
    for (size_t i = 0; i < book->approval_count && strlen(id) >= SHORTEST_ID; i++) {
        if (text_starts(book->approvals[i].id, id)) {
            found = found ?: &book->approvals[i];
            stored += i < json_array_size(book->stored_approvals);
        }
    }
    if (stored > 1)
        error_set(error, "%zu approvals fit %s; give more of the id", stored, id);
    else if (found && !stored)
        error_set(error, "approval %s is in the configuration; remove it there", found->id);
    else if (!found)
        error_set(error, "there is no approval %s; see 'agenttap allow list'", id);
    return stored == 1 ? found : NULL;
}

struct allowance_entry *allowance_entries(struct casebook *book, struct arena *arena) {
    struct allowance_entry *entries = arena_alloc(arena, book->approval_count * sizeof *entries);
    TABLE_EACH(struct case_session, session, &book->sessions) {
        struct approval_list candidates = casebook_candidates(book, session->who);
        VIEW_EACH(approval, candidates) {
            struct allowance_entry *entry = &entries[*approval - book->approvals];
            bool repeated = approval > candidates.items && approval[-1] == *approval;
            if (!repeated && fits(book, *approval, session)) {
                entry->hits++;
                entry->last_hit = MAX(entry->last_hit, session->last_seen);
            }
        }
    }
    nanos now = clock_wall();
    for (size_t i = 0; i < book->approval_count; i++) {
        nanos expires = book->approvals[i].expires;
        entries[i].approval = &book->approvals[i];
        entries[i].stored = json_array_get(book->stored_approvals, i);
        entries[i].status = expires && expires <= now ? "expired"
                            : entries[i].hits         ? "used"
                                                      : "unused";
    }
    return entries;
}

/* "redis" is the first release's word for any store. */
json_t *allowance_to_json(const struct allowance_entry *entry) {
    json_t *record = record_new("approval");
    json_object_update_new(record, approval_to_json(entry->approval));
    record_set(record, "source", json_text(entry->stored ? "redis" : "config"));
    record_set(record, "added_by", json_text(record_text(entry->stored, "added_by")));
    record_set(record, "added", json_time(record_time(entry->stored, "added")));
    record_set(record, "status", json_text(entry->status));
    record_set_count(record, "hits", entry->hits);
    record_set(record, "last_hit", json_time(entry->last_hit));
    return record;
}
