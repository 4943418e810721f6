#include "sensor/cases/query.h"

#include <stdlib.h>

#include "parsers/base/timestamp.h"
#include "sensor/base/clock.h"
#include "sensor/output/format/words.h"

#define SEVERITIES " info low medium high critical "

const struct filter_name filter_names[FILTERS] = {
    [BY_HOST] = {"host", "PATTERN", "by name, id or address; * and ? match anything", NULL},
    [BY_USER] = {"user", "PATTERN", "by user", NULL},
    [BY_AGENT] = {"agent", "PATTERN", "by agent", NULL},
    [BY_PROVIDER] = {"provider", "PATTERN", "by provider", NULL},
    [BY_MCP] = {"mcp", "PATTERN", "by MCP server", NULL},
    [BY_SIGNAL] = {"signal", "NAME", "those with this signal", NULL},
    [BY_STAGE] = {"stage", "STAGE", "contact, session, active, lifecycle or impact",
                  " contact session active lifecycle impact "},
    [BY_VERDICT] = {"verdict", "VERDICT", "such as suspicious; an analyst's, once closed",
                    " benign potentially_benign inconclusive suspicious malicious "},
    [BY_ROUTE] = {"route", "ROUTE", "close, review or isolate", " close review isolate "},
    [BY_APPROVAL] = {"approval", "WHICH", "approved or unapproved", " approved unapproved "},
    [BY_STATE] = {"state", "STATE", "open, ended or superseded (otherwise hidden)",
                  " open ended superseded "},
    [BY_CASE] = {"case", "STATUS", "open, isolated, closed or reopened",
                 " open isolated closed reopened "},
    [BY_ASSIGNEE] = {"assignee", "NAME", "by who has the case, or none", NULL},
    [BY_SEVERITY] = {"severity", "SEVERITY", "info, low, medium, high or critical", SEVERITIES},
    [BY_MIN_SEVERITY] = {"min-severity", "SEVERITY", "this one or a graver one", SEVERITIES},
    [BY_SINCE] = {"since", "TIME", "seen since this time, or an age such as 24h", NULL},
    [BY_UNTIL] = {"until", "TIME", "started by this time or age", NULL},
    [BY_SEARCH] = {"search", "WORDS", "each in a name, an id or the summary", NULL},
};

static bool parse_bound(const char *text, bool is_end, nanos *out) {
    if (!text)
        return true;
    if (duration_parse(text, out)) {
        *out = MAX(clock_wall() - *out, 1);
        return true;
    }
    if (time_parse(text, strlen(text), out) != TIME_OK)
        return false;
    *out += is_end && time_is_bare_date(text, *out) ? DAY - 1 : 0;
    return true;
}

bool is_choice(const char *choices, const char *word) {
    size_t length = strlen(word);
    for (const char *at = choices; length && !strchr(word, ' ') && (at = strstr(at, word)); at++)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

bool query_prepare(struct query *query, const char *dashes, struct arena *arena,
                   struct error *error) {
    const char *const *wanted = query->wanted;
    for (size_t i = 0; i < FILTERS; i++) {
        const char *choices = filter_names[i].choices;
        if (wanted[i] && choices && !is_choice(choices, wanted[i]))
            return error_set(error, "%s%s \"%s\" is none of:%.*s", dashes, filter_names[i].name,
                             wanted[i], (int)strlen(choices) - 1, choices);
    }
    if (wanted[BY_SIGNAL] && signal_named(wanted[BY_SIGNAL]) == SIGNAL_NONE)
        return error_set(error, "there is no signal \"%s\"", wanted[BY_SIGNAL]);
    if (!severity_parse(wanted[BY_MIN_SEVERITY], &query->min_severity))
        query->min_severity = SEVERITY_INFO;
    for (char *rest = arena_strdup(arena, wanted[BY_SEARCH]); rest;)
        ARENA_PUSH(arena, query->words.items, query->words.count, strsep(&rest, " "));
    return (parse_bound(wanted[BY_SINCE], false, &query->since) &&
            parse_bound(wanted[BY_UNTIL], true, &query->until)) ||
           error_set(error,
                     "write %ssince and %suntil as 2026-10-05, 2026-10-05T09:00:00Z, or an age "
                     "such as 24h",
                     dashes, dashes);
}

bool query_is_empty(const struct query *query) {
    for (size_t i = 0; i < FILTERS; i++)
        if (query->wanted[i])
            return false;
    return !query->pending && !query->isolated;
}

bool query_name_fits(const struct query *query, const char *wanted, const char *name) {
    return !wanted ||
           (name && (query->exact ? strcasecmp(wanted, name) == 0 : text_glob(wanted, name)));
}

bool query_host_fits(const struct query *query, const struct subject *who) {
    return query_name_fits(query, query->wanted[BY_HOST], who->host) ||
           query_name_fits(query, query->wanted[BY_HOST], who->host_id);
}

static bool any_fits(const struct query *query, enum query_filter filter, struct text_list names) {
    if (!query->wanted[filter])
        return true;
    VIEW_EACH(name, names)
        if (query_name_fits(query, query->wanted[filter], *name))
            return true;
    return false;
}

static bool is(const struct query *query, enum query_filter filter, const char *value) {
    return !query->wanted[filter] || text_equal(query->wanted[filter], value);
}

static bool has_words(const struct query *query, const struct case_session *session) {
    const struct subject *who = session->who;
    VIEW_EACH(word, query->words) {
        const char *const texts[] = {who->host,   who->host_id,      who->user,       who->agent,
                                     session->id, session->file->id, session->summary};
        size_t i = 0;
        while (i < COUNT(texts) && !(texts[i] && strcasestr(texts[i], *word)))
            i++;
        if (i == COUNT(texts))
            return false;
    }
    return true;
}

static bool record_passes(const struct query *query, const struct case_session *session) {
    const char *const *wanted = query->wanted;
    const struct subject *who = session->who;
    return (wanted[BY_STATE] ? is(query, BY_STATE, session->state)
                             : !case_is_superseded(session)) &&
           (query_host_fits(query, who) || any_fits(query, BY_HOST, session->addresses)) &&
           query_name_fits(query, wanted[BY_USER], who->user) &&
           query_name_fits(query, wanted[BY_AGENT], who->agent) &&
           any_fits(query, BY_PROVIDER, who->providers) &&
           any_fits(query, BY_MCP, who->mcp_servers) && is(query, BY_STAGE, session->stage) &&
           (!wanted[BY_SIGNAL] || session->signals & SIGNAL_BIT(signal_named(wanted[BY_SIGNAL]))) &&
           session->last_seen >= query->since && (!query->until || session->start <= query->until);
}

static bool outcome_passes(const struct query *query, const struct outcome *outcome) {
    return (!query->pending || outcome->pending) && (!query->isolated || outcome->isolated) &&
           outcome->severity >= query->min_severity &&
           is(query, BY_SEVERITY, severity_name(outcome->severity)) &&
           is(query, BY_VERDICT, outcome->verdict) && is(query, BY_ROUTE, outcome->route) &&
           is(query, BY_APPROVAL, outcome->approved ? "approved" : "unapproved") &&
           is(query, BY_CASE, case_status_name(outcome->status));
}

static bool passes(struct casebook *book, const struct query *query, struct case_session *session) {
    const char *assignee = query->wanted[BY_ASSIGNEE];
    return record_passes(query, session) &&
           outcome_passes(query, casebook_outcome(book, session)) && has_words(query, session) &&
           (!assignee ||
            query_name_fits(query, assignee, casebook_assignee(book, session->file) ?: "none"));
}

/* Both have their outcome worked out. */
static int urgency_order(const struct case_session *a, const struct case_session *b) {
    int order = ORDER(b->outcome.pending, a->outcome.pending);
    order = order ?: ORDER(b->outcome.severity, a->outcome.severity);
    return order ?: ORDER(b->last_seen, a->last_seen) ?: strcmp(a->id, b->id);
}

static int session_order(const void *left, const void *right) {
    return urgency_order(*(struct case_session *const *)left, *(struct case_session *const *)right);
}

static void add_passing(struct session_list *list, struct casebook *book, const struct query *query,
                        const struct case_file *file, struct arena *arena) {
    for (struct case_session *session = file->sessions; session; session = session->next)
        if (passes(book, query, session))
            ARENA_PUSH(arena, list->items, list->count, session);
}

struct session_list query_sessions(struct casebook *book, const struct query *query,
                                   const struct case_file *file, struct arena *arena) {
    struct session_list list = {0};
    if (file)
        add_passing(&list, book, query, file, arena);
    else
        TABLE_EACH(struct case_file, each, &book->cases)
            add_passing(&list, book, query, each, arena);
    if (list.count)
        qsort(list.items, list.count, sizeof(struct case_session *), session_order);
    return list;
}

/* A case that is listed for a risk must open on the session that shows it, not on a later one. */
static bool leads(const struct casebook *book, const struct case_session *a,
                  const struct case_session *b) {
    signal_set risks = rules_risk_signals(book->rules);
    bool tied =
        a->outcome.pending == b->outcome.pending && a->outcome.severity == b->outcome.severity;
    int order = tied ? ORDER(!!(b->signals & risks), !!(a->signals & risks)) : 0;
    return (order ?: urgency_order(a, b)) < 0;
}

struct case_summary query_case(struct casebook *book, const struct query *query,
                               const struct case_file *file) {
    struct case_summary summary = {.file = file, .start = TIME_NEVER};
    signal_set pending_signals = 0;
    nanos last_closed = 0, last_pending = 0;
    bool reopened = false;
    for (struct case_session *session = file->sessions; session; session = session->next) {
        const struct outcome *outcome = casebook_outcome(book, session);
        summary.sessions += !case_is_superseded(session);
        last_closed = MAX(last_closed, outcome->closing ? outcome->closing->time : 0);
        if (!passes(book, query, session))
            continue;
        if (!summary.lead || leads(book, session, summary.lead))
            summary.lead = session;
        summary.signals |= session->signals;
        summary.start = MIN(summary.start, session->start);
        summary.last_seen = MAX(summary.last_seen, session->last_seen);
        if (outcome->pending) {
            summary.pending++;
            pending_signals |= session->signals;
            last_pending = MAX(last_pending, session->last_seen);
            summary.to_isolate |= text_equal(outcome->route, "isolate");
            reopened |= outcome->status == CASE_REOPENED;
        }
    }
    summary.signals = pending_signals ?: summary.signals;
    summary.risky = summary.signals & rules_risk_signals(book->rules);
    if (summary.lead)
        summary.status = reopened || (last_closed && last_pending > last_closed)
                             ? CASE_REOPENED
                             : summary.lead->outcome.status;
    return summary;
}

static int case_order(const void *left, const void *right) {
    const struct case_summary *a = left, *b = right;
    int order = ORDER(b->pending > 0, a->pending > 0);
    order = order ?: ORDER(b->lead->outcome.severity, a->lead->outcome.severity);
    return order ?: ORDER(b->risky, a->risky) ?: urgency_order(a->lead, b->lead);
}

struct case_list query_cases(struct casebook *book, const struct query *query,
                             struct arena *arena) {
    struct case_list list = {arena_alloc(arena, book->cases.count * sizeof *list.items), 0};
    TABLE_EACH(struct case_file, file, &book->cases) {
        list.items[list.count] = query_case(book, query, file);
        list.count += list.items[list.count].lead != NULL;
    }
    if (list.count)
        qsort(list.items, list.count, sizeof *list.items, case_order);
    return list;
}

json_t *case_to_json(struct casebook *book, const struct case_summary *summary) {
    const struct case_session *lead = summary->lead;
    const struct subject *who = lead->who;
    json_t *json = record_new("case"), *signals = json_array();
    SIGNALS_EACH(signal, summary->signals)
        json_array_append_new(signals, json_text(signal_name(signal)));
    const char *const texts[][2] = {{"id", summary->file->id},
                                    {"host", who->host},
                                    {"host_id", who->host_id},
                                    {"user", who->user},
                                    {"agent", who->agent},
                                    {"status", case_status_name(summary->status)},
                                    {"assignee", casebook_assignee(book, summary->file)},
                                    {"session", lead->id},
                                    {"severity", severity_name(lead->outcome.severity)},
                                    {"stage", lead->stage},
                                    {"verdict", lead->outcome.verdict},
                                    {"route", lead->outcome.route}};
    for (size_t i = 0; i < COUNT(texts); i++)
        record_set(json, texts[i][0], json_text(texts[i][1]));
    record_set(json, "summary", case_summary_json(lead));
    record_set_count(json, "sessions", summary->sessions);
    record_set_count(json, "pending", summary->pending);
    record_set(json, "isolated", json_boolean(lead->outcome.isolated));
    record_set(json, "signals", signals);
    record_set(json, "start", json_time(summary->start));
    record_set(json, "last_seen", json_time(summary->last_seen));
    return json;
}

const char *case_title(const struct case_session *session, struct arena *arena) {
    const struct subject *who = session->who;
    struct record_view view = {.agent = who->agent, .host = who->host, .user = who->user};
    struct buffer title = {0};
    words_title(&title, &view);
    const char *text = arena_strdup(arena, title.data);
    buffer_free(&title);
    return text;
}
