/* A hunt's results for a terminal or a pipe. */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "parsers/base/text.h"
#include "sensor/output/format/words.h"
#include "sensor/output/report/report.h"

enum { INPUTS_SHOWN = 12, SEVERITIES = SEVERITY_CRITICAL + 1 };

static const struct {
    const char *label, *colour;
} severities[SEVERITIES] = {
    {"INFO", "1"}, {"LOW", "1;36"}, {"MEDIUM", "1;33"}, {"HIGH", "1;31"}, {"CRITICAL", "1;37;41"},
};

struct page {
    FILE *file;
    bool colour;
    bool shortened;      /* a timeline has left evidence out */
    struct buffer text;  /* not yet written */
    json_t *blind_spots; /* those met so far, as keys */
};

struct tally {
    int64_t sessions, suspicious, of[SEVERITIES];
};

static void flush(struct page *page) {
    if (page->text.size)
        fwrite(page->text.data, 1, page->text.size, page->file);
    buffer_truncate(&page->text, 0);
}

static void add_coloured(struct page *page, const char *colour, const char *text) {
    if (page->colour)
        buffer_printf(&page->text, "\033[%sm%s\033[0m", colour, text);
    else
        buffer_add_text(&page->text, text);
}

static void add_heading(struct page *page, const char *heading) {
    buffer_add_char(&page->text, '\n');
    add_coloured(page, "1", heading);
    buffer_add_char(&page->text, '\n');
}

static void add_counted(struct buffer *out, int64_t count, const char *noun) {
    char number[WORDS_SIZE];
    words_add(out, "%s %s%s", words_count(count, number), noun, words_plural(count));
}

static void add_span(struct buffer *out, nanos first, nanos last) {
    char from[WORDS_SIZE], to[WORDS_SIZE], length[WORDS_SIZE];
    if (last / SECOND <= first / SECOND)
        words_add(out, "%s UTC", words_time(first, from));
    else
        words_add(out, "%s to %s UTC (%s)", words_time(first, from), words_time(last, to),
                  words_duration(last - first, length));
}

static bool is_skipped(const struct input_view *input) {
    return !input->kind || text_equal(input->kind, "unknown");
}

static void add_input(struct buffer *out, const struct input_view *input) {
    char number[WORDS_SIZE];
    words_add(out, "%s: ", input->source ?: "?");
    if (is_skipped(input)) {
        words_add(out, "skipped");
    } else {
        words_add(out, "%s, ", input->format ?: input->kind);
        add_counted(out, input->records, text_equal(input->kind, "capture") ? "packet" : "record");
    }
    if (text_equal(input->kind, "feed"))
        words_add(out, ", %s used", words_count(input->used, number));
    if (input->unreadable)
        words_add(out, ", %s unreadable", words_count(input->unreadable, number));
    if (input->error)
        words_add(out, " (%s)", input->error);
}

/* Every input with a problem, and the first few of the rest. */
static void add_inputs(struct buffer *out, const struct coverage_view *coverage) {
    int64_t whole = 0, shown = 0;
    VIEW_EACH(input, coverage->inputs) {
        if (!input->error && !input->unreadable && !is_skipped(input) && ++whole > INPUTS_SHOWN)
            continue;
        words_add(out, "  %-9s", shown++ ? "" : "Inputs");
        add_input(out, input);
        buffer_add_char(out, '\n');
    }
    if (whole > INPUTS_SHOWN)
        words_line(out, "  %-9sand %" PRId64 " more, read whole", "", whole - INPUTS_SHOWN);
}

static void add_hosts(struct buffer *out, const struct hosts_view *hosts) {
    words_add(out, "  %-9s%" PRId64 " in feeds, %" PRId64 " of them on the wire too", "Hosts",
              hosts->in_feeds, hosts->in_both);
    if (hosts->out_of_scope)
        words_add(out, ", %" PRId64 " out of scope", hosts->out_of_scope);
    words_line(out, "; %" PRId64 " address%s on the wire, %" PRId64 " with no feed", hosts->on_wire,
               hosts->on_wire == 1 ? "" : "es", hosts->without_feed);
}

/* The time in which no input has a record. */
static nanos time_missing(const struct coverage_view *coverage) {
    nanos missing = 0;
    VIEW_EACH(hole, coverage->holes)
        missing += text_equal(hole->side, "all") ? hole->end - hole->start : 0;
    return missing;
}

static void add_time(struct buffer *out, const struct coverage_view *coverage) {
    char first[WORDS_SIZE], second[WORDS_SIZE];
    nanos missing = time_missing(coverage);
    if (coverage->start) {
        words_add(out, "  %-9s", "Time");
        add_span(out, coverage->start, coverage->end);
        buffer_add_char(out, '\n');
    }
    if (missing)
        words_line(out, "  %-9s%s; %s has no record", "Covered",
                   words_duration(coverage->covered_seconds * SECOND, first),
                   words_duration(missing, second));
    if (coverage->left_out.cause) {
        words_add(out, "  %-9s", "Left out");
        add_span(out, coverage->left_out.start, coverage->left_out.end);
        words_line(out, ", by %s", coverage->left_out.cause);
    }
    if (coverage->since)
        words_line(out, "  %-9s%s UTC", "Since", words_time(coverage->since, first));
    if (coverage->until)
        words_line(out, "  %-9s%s UTC", "Until", words_time(coverage->until, first));
}

static void add_coverage(struct page *page, const struct coverage_view *coverage) {
    struct buffer *out = &page->text;
    char size[WORDS_SIZE];
    add_coloured(page, "1", "Coverage");
    buffer_add_char(out, '\n');
    add_time(out, coverage);
    add_inputs(out, coverage);
    if (coverage->packets.packets) {
        words_add(out, "  %-9s", "Traffic");
        add_counted(out, coverage->packets.packets, "packet");
        words_add(out, ", %s, ", words_bytes(coverage->packets.bytes, size));
        add_counted(out, coverage->packets.names, "name");
        buffer_add_char(out, '\n');
    }
    add_hosts(out, &coverage->hosts);
    if (coverage->gaps.count)
        add_heading(page, "Gaps");
    VIEW_EACH(gap, coverage->gaps)
        words_line(out, "  - %s", *gap);
}

/* Whether the item is the first or last of its signal. */
static bool is_milestone(const struct record_view *session, const struct evidence_view *item,
                         bool with_last) {
    bool first = true, last = with_last;
    VIEW_EACH(other, session->evidence) {
        if (text_equal(item->signal, other->signal)) {
            first = first && other >= item;
            last = last && other <= item;
        }
    }
    return item->signal && (first || last);
}

static void add_timeline(struct page *page, const struct record_view *session) {
    VIEW_EACH(item, session->evidence) {
        if (!is_milestone(session, item, session->severity >= SEVERITY_MEDIUM)) {
            page->shortened |= item->signal != NULL;
            continue;
        }
        words_add(&page->text, "      ");
        words_evidence(&page->text, item, session->start);
        buffer_add_char(&page->text, '\n');
    }
}

static void add_signals(struct buffer *out, const struct record_view *session) {
    words_add(out, "    Signals: ");
    VIEW_EACH(signal, session->signals) {
        int64_t count = record_number(session->counts, *signal);
        words_add(out, "%s%s", signal > session->signals.items ? ", " : "", *signal);
        if (count > 1)
            words_add(out, " x%" PRId64, count);
    }
    if (session->prevalence.rare) {
        words_add(out, ". Rare: this agent ran on ");
        add_counted(out, session->prevalence.hosts, "host");
    }
    buffer_add_char(out, '\n');
}

static void add_names(struct buffer *out, const char *label, struct text_list names) {
    if (!names.count)
        return;
    words_add(out, "    %s: ", label);
    words_list(out, names);
    buffer_add_char(out, '\n');
}

static void add_name(struct buffer *out, const struct record_view *session) {
    words_title(out, session);
    words_add(out, "  [session %s]", session->session ?: "?");
}

static void add_approval(struct buffer *out, const char *label,
                         const struct approval_view *approval) {
    if (!approval->json)
        return;
    words_add(out, "    %s: ", label);
    words_approval(out, approval);
    if (approval->mismatch)
        words_add(out, ": %s", approval->mismatch);
    buffer_add_char(out, '\n');
}

static void add_closed_session(struct buffer *out, const struct record_view *session) {
    words_add(out, "  ");
    add_name(out, session);
    words_add(out, "  %s", session->verdict ?: "?");
    if (session->approval.json)
        words_add(out, ", approved: %s", session->approval.reason ?: session->approval.id ?: "");
    buffer_add_char(out, '\n');
}

static void add_session(struct page *page, const struct record_view *session) {
    struct buffer *out = &page->text;
    buffer_add_text(out, "\n  ");
    add_coloured(page, severities[session->severity].colour, severities[session->severity].label);
    words_add(out, "  ");
    add_name(out, session);
    buffer_add_char(out, '\n');
    words_line(out, "    %s", session->summary ?: "");
    words_line(out, "    Stage %s, verdict %s, confidence %s, route %s", session->stage ?: "?",
               session->verdict ?: "?", session->confidence ?: "?", session->route ?: "?");
    if (session->reason)
        words_line(out, "    Why: %s", session->reason);
    add_approval(out, "Approval", &session->approval);
    add_approval(out, "Nearest approval", &session->nearest_approval);
    add_signals(out, session);
    if (session->likely_agent)
        words_line(out, "    Likely agent: %s", session->likely_agent);
    add_names(out, "MCP servers", session->mcp_servers);
    add_names(out, "Unlisted hosts", session->unlisted_hosts);
    words_add(out, "    ");
    add_span(out, session->start, session->last_seen);
    buffer_add_char(out, '\n');
    add_timeline(page, session);
    add_names(out, "Blind spots", session->blind_spots);
    VIEW_EACH(name, session->blind_spots)
        record_set(page->blind_spots, *name, NULL);
}

static void add_tally(struct buffer *out, const struct tally *tally) {
    const char *separator = ": ";
    char number[WORDS_SIZE];
    add_counted(out, tally->sessions, "session");
    for (size_t severity = SEVERITIES; severity-- > 0;) {
        if (tally->of[severity]) {
            words_add(out, "%s%s %s", separator, words_count(tally->of[severity], number),
                      severity_name((enum severity)severity));
            separator = ", ";
        }
    }
    words_line(out, "; %s suspicious.", words_count(tally->suspicious, number));
}

static void add_glossary(struct page *page) {
    if (json_object_size(page->blind_spots))
        add_heading(page, "What the blind spots mean");
    for (void *at = json_object_iter(page->blind_spots); at;
         at = json_object_iter_next(page->blind_spots, at))
        words_line(&page->text, "  %-25s %s", json_object_iter_key(at),
                   words_blind_spot(json_object_iter_key(at)));
}

/* Those routed to `close` get a line each, after all that need a person. */
static void add_sessions(struct page *page, const struct results *results, bool closed,
                         struct tally *tally) {
    bool has_heading = false;
    struct arena arena = {0};
    for (size_t i = 0; i < results_count(results, RESULT_SESSION); i++) {
        json_t *record = results_get(results, RESULT_SESSION, i);
        arena_reset(&arena);
        struct record_view session = view_record(record, closed ? NULL : &arena);
        if (text_equal(session.route, "close") == closed) {
            if (!has_heading)
                add_heading(page, closed ? "Sessions that need no action" : "Sessions to look at");
            has_heading = true;
            tally->sessions++;
            tally->of[session.severity]++;
            tally->suspicious += text_equal(session.verdict, "suspicious");
            if (closed)
                add_closed_session(&page->text, &session);
            else
                add_session(page, &session);
            flush(page);
        }
        json_decref(record);
    }
    arena_free(&arena);
}

/* The last lines are those that stay on a terminal, so they repeat the worst. */
static void add_ending(struct page *page, const struct results *results, const struct tally *tally,
                       const struct coverage_view *coverage) {
    struct buffer *out = &page->text;
    char length[WORDS_SIZE];
    buffer_add_char(out, '\n');
    if (coverage->left_out.cause || time_missing(coverage))
        words_line(out, "Only %s of the input's time is covered; see Gaps above.",
                   words_duration(coverage->covered_seconds * SECOND, length));
    if (!tally->sessions) {
        words_line(out, "No sessions were found in what could be seen.");
        return;
    }
    add_tally(out, tally);
    if (tally->suspicious && tally->sessions > 1) {
        json_t *worst = results_get(results, RESULT_SESSION, 0);
        struct record_view view = view_record(worst, NULL);
        words_add(out, "Start with ");
        add_name(out, &view);
        buffer_add_char(out, '\n');
        json_decref(worst);
    }
}

void report_text(FILE *out, const struct results *results, const json_t *coverage) {
    const char *no_colour = getenv("NO_COLOR");
    struct page page = {
        .file = out,
        .colour = isatty(fileno(out)) && !(no_colour && *no_colour) &&
                  !text_equal(getenv("TERM"), "dumb"),
        .blind_spots = json_object(),
    };
    struct arena arena = {0};
    struct coverage_view seen = view_coverage(coverage, &arena);
    add_coverage(&page, &seen);
    struct tally tally = {0};
    add_sessions(&page, results, false, &tally);
    if (page.shortened)
        buffer_add_text(
            &page.text,
            "\n  Timelines leave out a signal's repeats. --report and --format json have more.\n");
    add_sessions(&page, results, true, &tally);
    add_glossary(&page);
    add_ending(&page, results, &tally, &seen);
    arena_free(&arena);
    flush(&page);
    buffer_free(&page.text);
    json_decref(page.blind_spots);
}
