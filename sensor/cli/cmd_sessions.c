#include <stdlib.h>

#include "parsers/base/text.h"
#include "parsers/base/timestamp.h"
#include "sensor/base/clock.h"
#include "sensor/cli/triage_command.h"
#include "sensor/format/format.h"
#include "sensor/format/words.h"
#include "sensor/triage/grid.h"

enum {
    BY_HOST,
    BY_USER,
    BY_AGENT,
    BY_PROVIDER,
    BY_SIGNAL,
    BY_STAGE,
    BY_VERDICT,
    BY_ROUTE,
    BY_STATE,
    BY_CASE,
    FILTERS
};

static const struct {
    const char *option, *key;
    const char *choices; /* each between spaces; NULL for a pattern */
} filters[FILTERS] = {
    [BY_HOST] = {"host", "host", NULL},
    [BY_USER] = {"user", "user", NULL},
    [BY_AGENT] = {"agent", "agent", NULL},
    [BY_PROVIDER] = {"provider", "providers", NULL},
    [BY_SIGNAL] = {"signal", "signals", NULL},
    [BY_STAGE] = {"stage", "stage", " contact session active lifecycle impact "},
    [BY_VERDICT] = {"verdict", "verdict",
                    " benign potentially_benign inconclusive suspicious malicious "},
    [BY_ROUTE] = {"route", "route", " close review isolate "},
    [BY_STATE] = {"state", "state", " open ended superseded "},
    [BY_CASE] = {"case", "triage", " open isolated closed reopened "},
};

struct row {
    bool pending;
    enum severity severity;
    nanos last_seen;
    const char *id, *stage, *verdict, *next, *agent, *host, *user;
    const char *record; /* in any format but text */
};

struct listing {
    const char *wanted[FILTERS], *min_severity_text, *since_text, *until_text, *limit_text;
    bool only_pending;
    enum severity min_severity;
    nanos since, until;
    size_t limit;
    struct cli *cli;
    struct row *rows;
    size_t count, pending;
};

static bool parse_bound(const char *text, bool is_end, nanos *out) {
    if (!text)
        return true;
    if (duration_parse(text, out)) {
        *out = clock_wall() - *out;
        return true;
    }
    if (time_parse(text, strlen(text), out) != TIME_OK)
        return false;
    *out += is_end && *out % DAY == 0 && !strchr(text, ':') ? DAY - 1 : 0;
    return true;
}

static int check(struct triage *triage, void *options) {
    struct listing *listing = options;
    if (triage->cli.arguments.count)
        return triage_misuse(
            triage, "sessions takes only options; for one session, use 'agenttap show ID'");
    for (size_t i = 0; i < FILTERS; i++) {
        const char *wanted = listing->wanted[i], *choices = filters[i].choices;
        if (wanted && choices &&
            (strchr(wanted, ' ') ||
             !strstr(choices, arena_printf(&triage->cli.arena, " %s ", wanted))))
            return triage_misuse(triage, "--%s \"%s\" is none of:%.*s", filters[i].option, wanted,
                                 (int)strlen(choices) - 1, choices);
    }
    if (listing->wanted[BY_SIGNAL] && signal_named(listing->wanted[BY_SIGNAL]) == SIGNAL_NONE)
        return triage_misuse(triage, "there is no signal \"%s\"", listing->wanted[BY_SIGNAL]);
    if (listing->min_severity_text &&
        !severity_parse(listing->min_severity_text, &listing->min_severity))
        return triage_misuse(triage,
                             "--min-severity \"%s\" is none of: info low medium high critical",
                             listing->min_severity_text);
    if (!parse_bound(listing->since_text, false, &listing->since) ||
        !parse_bound(listing->until_text, true, &listing->until))
        return triage_misuse(
            triage,
            "write --since and --until as 2026-10-05, 2026-10-05T09:00:00Z, or an age such as 24h");
    const char *limit = listing->limit_text;
    listing->limit = limit ? strtoul(limit, NULL, 10) : SIZE_MAX;
    if (limit && (!listing->limit || limit[strspn(limit, "0123456789")]))
        return triage_misuse(triage, "--limit takes a number from 1, not \"%s\"", limit);
    return EXIT_DONE;
}

/* A list matches through any of its items. */
static bool matches(const char *pattern, const json_t *value) {
    for (size_t i = 0; i < json_array_size(value); i++)
        if (matches(pattern, json_array_get(value, i)))
            return true;
    return json_is_string(value) && text_glob(pattern, json_string_value(value));
}

static bool passes(const json_t *session, size_t filter, const char *wanted) {
    if (!wanted)
        return filter != BY_STATE || !case_is_superseded(session);
    if (filter == BY_CASE)
        return text_equal(wanted, case_status(session));
    if (filter == BY_HOST && (matches(wanted, json_object_get(session, "host_id")) ||
                              matches(wanted, json_object_get(session, "addresses"))))
        return true;
    return matches(wanted, json_object_get(session, filters[filter].key));
}

static bool is_wanted(const struct listing *listing, const json_t *session) {
    for (size_t i = 0; i < FILTERS; i++)
        if (!passes(session, i, listing->wanted[i]))
            return false;
    return format_severity(session) >= listing->min_severity &&
           record_time(session, "last_seen") >= listing->since &&
           record_time(session, "start") <= listing->until &&
           (!listing->only_pending || case_needs_a_person(session));
}

static const char *case_in_short(const json_t *session) {
    if (case_is_superseded(session))
        return "superseded";
    if (!text_equal(case_status(session), "open"))
        return case_status(session);
    if (!case_needs_a_person(session))
        return NULL;
    return text_equal(record_text(session, "route"), "isolate") ? "to isolate" : "to review";
}

static bool add_row(void *context, json_t *session) {
    struct listing *listing = context;
    if (!is_wanted(listing, session))
        return true;
    struct arena *arena = &listing->cli->arena;
    struct buffer record = {0};
    if (listing->cli->format != FORMAT_TEXT)
        format_record(listing->cli->format, session, &record);
    struct row row = {.pending = case_needs_a_person(session),
                      .severity = format_severity(session),
                      .last_seen = record_time(session, "last_seen"),
                      .id = arena_strdup(arena, record_text(session, "id")),
                      .stage = arena_strdup(arena, record_text(session, "stage")),
                      .verdict = arena_strdup(arena, record_text(session, "verdict")),
                      .next = arena_strdup(arena, case_in_short(session)),
                      .agent = arena_strdup(arena, record_text(session, "agent")),
                      .host = arena_strdup(arena, record_text(session, "host")),
                      .user = arena_strdup(arena, record_text(session, "user")),
                      .record = arena_strdup(arena, record.data)};
    ARENA_PUSH(arena, listing->rows, listing->count, row);
    listing->pending += row.pending;
    buffer_free(&record);
    return true;
}

static int by_urgency(const void *left, const void *right) {
    const struct row *a = left, *b = right;
    int order = ORDER(b->pending, a->pending) ?: ORDER(b->severity, a->severity);
    return order ?: ORDER(b->last_seen, a->last_seen) ?: strcmp(a->id, b->id);
}

static void print_table(const struct listing *listing, size_t shown) {
    struct grid grid = {.headings = (const char *const[]){"SESSION", "SEVERITY", "STAGE", "VERDICT",
                                                          "CASE", "AGENT", "HOST", "USER",
                                                          "LAST SEEN (UTC)", NULL}};
    for (size_t i = 0; i < shown; i++) {
        const struct row *row = &listing->rows[i];
        char time[WORDS_SIZE];
        const char *cells[] = {row->id,
                               severity_name(row->severity),
                               row->stage,
                               row->verdict,
                               row->next,
                               row->agent,
                               row->host,
                               row->user,
                               words_time(row->last_seen, time)};
        for (size_t j = 0; j < COUNT(cells); j++)
            grid_add(&grid, cells[j]);
    }
    grid_print(&grid, stdout);
    printf("\n%zu session%s, %zu awaiting a decision", listing->count,
           words_plural((int64_t)listing->count), listing->pending);
    if (shown < listing->count)
        printf("; %zu not shown", listing->count - shown);
    puts(".");
}

static int list(struct triage *triage, void *options) {
    struct listing *listing = options;
    if (!casebook_sessions(&triage->book, add_row, listing, &triage->error))
        return EXIT_FAILED;
    if (listing->count)
        qsort(listing->rows, listing->count, sizeof *listing->rows, by_urgency);
    size_t shown = MIN(listing->count, listing->limit);
    if (triage->cli.format != FORMAT_TEXT)
        for (size_t i = 0; i < shown; i++)
            puts(listing->rows[i].record ?: "");
    else if (shown)
        print_table(listing, shown);
    else
        puts("No sessions found.");
    return EXIT_DONE;
}

static int run(const struct command *command, int argc, char **argv) {
    struct triage triage = {0};
    struct listing listing = {.cli = &triage.cli, .until = TIME_NEVER};
    const char **wanted = listing.wanted;
    const struct cli_option options[] = {
        FROM_OPTION(triage),
        {"pending", 0, NULL, "only those that await a decision", .flag = &listing.only_pending},
        {"host", 0, "PATTERN", "by name, id or address; * and ? match anything",
         .text = &wanted[BY_HOST]},
        {"user", 0, "PATTERN", "by user", .text = &wanted[BY_USER]},
        {"agent", 0, "PATTERN", "by agent", .text = &wanted[BY_AGENT]},
        {"provider", 0, "PATTERN", "by provider", .text = &wanted[BY_PROVIDER]},
        {"signal", 0, "NAME", "those with this signal", .text = &wanted[BY_SIGNAL]},
        {"stage", 0, "STAGE", "contact, session, active, lifecycle or impact",
         .text = &wanted[BY_STAGE]},
        {"verdict", 0, "VERDICT", "such as suspicious; an analyst's, once closed",
         .text = &wanted[BY_VERDICT]},
        {"route", 0, "ROUTE", "close, review or isolate", .text = &wanted[BY_ROUTE]},
        {"state", 0, "STATE", "open, ended or superseded (otherwise hidden)",
         .text = &wanted[BY_STATE]},
        {"case", 0, "STATUS", "open, isolated, closed or reopened", .text = &wanted[BY_CASE]},
        {"min-severity", 0, "SEVERITY", "info, low, medium, high or critical",
         .text = &listing.min_severity_text},
        {"since", 0, "TIME", "seen since this time, or an age such as 24h",
         .text = &listing.since_text},
        {"until", 0, "TIME", "started by this time or age", .text = &listing.until_text},
        {"limit", 0, "N", "only the first N", .text = &listing.limit_text},
        {0}};
    cli_parse(&triage.cli, command, options, argc, argv);
    return triage_run(&triage, check, list, &listing);
}

const struct command cmd_sessions = {"sessions", "[OPTION...]",
                                     "List sessions, the most urgent first.", run};
