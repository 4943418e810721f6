/* A hunt's results for a terminal or a pipe. */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "parsers/base/text.h"
#include "sensor/format/format.h"
#include "sensor/format/words.h"
#include "sensor/report/report.h"

enum { INPUTS_SHOWN = 12, SEVERITIES = SEVERITY_CRITICAL + 1 };

static const struct {
    const char *label, *colour;
} severities[SEVERITIES] = {
    {"INFO", "1"}, {"LOW", "1;36"}, {"MEDIUM", "1;33"}, {"HIGH", "1;31"}, {"CRITICAL", "1;37;41"},
};

struct page {
    FILE *file;
    bool colour;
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

static void add_input(struct buffer *out, const json_t *input) {
    char used[WORDS_SIZE];
    const char *kind = words_or(input, "kind", "unknown");
    words_add(out, "%s: ", words_or(input, "source", "?"));
    if (text_equal(kind, "unknown")) {
        words_add(out, "skipped");
    } else {
        words_add(out, "%s, ", words_or(input, "format", kind));
        add_counted(out, record_number(input, "records"),
                    text_equal(kind, "capture") ? "packet" : "record");
    }
    if (text_equal(kind, "feed"))
        words_add(out, ", %s used", words_count(record_number(input, "used"), used));
    if (record_number(input, "unreadable"))
        words_add(out, ", %s unreadable", words_count(record_number(input, "unreadable"), used));
    if (record_text(input, "error"))
        words_add(out, " (%s)", record_text(input, "error"));
}

/* Every input with a problem, and the first few of the rest. */
static void add_inputs(struct buffer *out, const json_t *inputs) {
    int64_t whole = 0, shown = 0;
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        const json_t *input = json_array_get(inputs, i);
        bool problem = record_text(input, "error") || record_number(input, "unreadable") ||
                       text_equal(record_text(input, "kind"), "unknown");
        if (!problem && ++whole > INPUTS_SHOWN)
            continue;
        words_add(out, "  %-9s", shown++ ? "" : "Inputs");
        add_input(out, input);
        buffer_add_char(out, '\n');
    }
    if (whole > INPUTS_SHOWN)
        words_line(out, "  %-9sand %" PRId64 " more, read whole", "", whole - INPUTS_SHOWN);
}

static void add_hosts(struct buffer *out, const json_t *hosts) {
    words_add(out, "  %-9s%" PRId64 " in feeds, %" PRId64 " on the wire, %" PRId64 " in both",
              "Hosts", record_number(hosts, "in_feeds"), record_number(hosts, "on_wire"),
              record_number(hosts, "in_both"));
    if (record_number(hosts, "out_of_scope"))
        words_add(out, ", %" PRId64 " out of scope", record_number(hosts, "out_of_scope"));
    buffer_add_char(out, '\n');
}

static void add_coverage(struct page *page, const json_t *coverage) {
    struct buffer *out = &page->text;
    char text[WORDS_SIZE];
    add_coloured(page, "1", "Coverage");
    buffer_add_char(out, '\n');
    if (record_time(coverage, "start")) {
        words_add(out, "  %-9s", "Time");
        add_span(out, record_time(coverage, "start"), record_time(coverage, "end"));
        buffer_add_char(out, '\n');
    }
    if (record_time(coverage, "since"))
        words_line(out, "  %-9s%s UTC", "Since", words_time(record_time(coverage, "since"), text));
    if (record_time(coverage, "until"))
        words_line(out, "  %-9s%s UTC", "Until", words_time(record_time(coverage, "until"), text));
    add_inputs(out, json_object_get(coverage, "inputs"));
    const json_t *packets = json_object_get(coverage, "packets");
    if (record_number(packets, "packets")) {
        words_add(out, "  %-9s", "Traffic");
        add_counted(out, record_number(packets, "packets"), "packet");
        words_add(out, ", %s, ", words_bytes(record_number(packets, "bytes"), text));
        add_counted(out, record_number(packets, "names"), "name");
        buffer_add_char(out, '\n');
    }
    add_hosts(out, json_object_get(coverage, "hosts"));

    const json_t *gaps = json_object_get(coverage, "gaps");
    if (json_array_size(gaps))
        add_heading(page, "Gaps");
    for (size_t i = 0; i < json_array_size(gaps); i++)
        if (json_is_string(json_array_get(gaps, i)))
            words_line(out, "  - %s", json_string_value(json_array_get(gaps, i)));
}

/* Whether the item is the first or last of its signal. */
static bool is_milestone(const json_t *evidence, size_t index, bool with_last) {
    const char *signal = record_text(json_array_get(evidence, index), "signal");
    bool first = true, last = with_last;
    for (size_t i = 0; i < json_array_size(evidence); i++) {
        if (text_equal(signal, record_text(json_array_get(evidence, i), "signal"))) {
            first = first && i >= index;
            last = last && i <= index;
        }
    }
    return signal && (first || last);
}

static void add_timeline(struct buffer *out, const json_t *session) {
    const json_t *evidence = json_object_get(session, "evidence");
    bool serious = format_severity(session) >= SEVERITY_MEDIUM;
    for (size_t i = 0; i < json_array_size(evidence); i++) {
        if (!is_milestone(evidence, i, serious))
            continue;
        words_add(out, "      ");
        words_evidence(out, json_array_get(evidence, i), record_time(session, "start"));
        buffer_add_char(out, '\n');
    }
}

static void add_signals(struct buffer *out, const json_t *session) {
    const json_t *signals = json_object_get(session, "signals");
    words_add(out, "    Signals: ");
    for (size_t i = 0; i < json_array_size(signals); i++) {
        const char *signal = json_string_value(json_array_get(signals, i));
        if (!signal)
            continue;
        int64_t count = record_number(json_object_get(session, "counts"), signal);
        words_add(out, "%s%s", i ? ", " : "", signal);
        if (count > 1)
            words_add(out, " x%" PRId64, count);
    }
    const json_t *prevalence = json_object_get(session, "prevalence");
    if (json_is_true(json_object_get(prevalence, "rare"))) {
        words_add(out, ". Rare: this agent ran on ");
        add_counted(out, record_number(prevalence, "hosts"), "host");
    }
    buffer_add_char(out, '\n');
}

static void add_blind_spots(struct page *page, const json_t *blind_spots) {
    if (!json_array_size(blind_spots))
        return;
    words_add(&page->text, "    Blind spots: ");
    words_list(&page->text, blind_spots);
    buffer_add_char(&page->text, '\n');
    for (size_t i = 0; i < json_array_size(blind_spots); i++)
        record_set(page->blind_spots, json_string_value(json_array_get(blind_spots, i)), NULL);
}

static void add_name(struct buffer *out, const json_t *session) {
    words_title(out, session);
    words_add(out, "  [session %s]", words_or(session, "session", "?"));
}

static void add_approval(struct buffer *out, const char *label, const json_t *approval) {
    if (!json_is_object(approval))
        return;
    words_add(out, "    %s: ", label);
    words_approval(out, approval);
    if (record_text(approval, "mismatch"))
        words_add(out, ": %s", record_text(approval, "mismatch"));
    buffer_add_char(out, '\n');
}

static void add_closed_session(struct buffer *out, const json_t *session) {
    const json_t *approval = json_object_get(session, "approval");
    words_add(out, "  ");
    add_name(out, session);
    words_add(out, "  %s", words_or(session, "verdict", "?"));
    if (json_is_object(approval))
        words_add(out, ", approved: %s",
                  words_or(approval, "reason", words_or(approval, "id", "")));
    buffer_add_char(out, '\n');
}

static void add_session(struct page *page, const json_t *session) {
    struct buffer *out = &page->text;
    enum severity severity = format_severity(session);
    buffer_add_text(out, "\n  ");
    add_coloured(page, severities[severity].colour, severities[severity].label);
    words_add(out, "  ");
    add_name(out, session);
    buffer_add_char(out, '\n');
    words_line(out, "    %s", words_or(session, "summary", ""));
    words_line(out, "    Stage %s, verdict %s, confidence %s, route %s",
               words_or(session, "stage", "?"), words_or(session, "verdict", "?"),
               words_or(session, "confidence", "?"), words_or(session, "route", "?"));
    if (record_text(session, "reason"))
        words_line(out, "    Why: %s", record_text(session, "reason"));
    add_approval(out, "Approval", json_object_get(session, "approval"));
    add_approval(out, "Nearest approval", json_object_get(session, "nearest_approval"));
    add_signals(out, session);
    words_add(out, "    ");
    add_span(out, record_time(session, "start"), record_time(session, "last_seen"));
    buffer_add_char(out, '\n');
    add_timeline(out, session);
    add_blind_spots(page, json_object_get(session, "blind_spots"));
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
    for (size_t i = 0; i < results_count(results, RESULT_SESSION); i++) {
        json_t *session = results_get(results, RESULT_SESSION, i);
        if (text_equal(record_text(session, "route"), "close") == closed) {
            if (!has_heading)
                add_heading(page, closed ? "Sessions that need no action" : "Sessions to look at");
            has_heading = true;
            tally->sessions++;
            tally->of[format_severity(session)]++;
            tally->suspicious += text_equal(record_text(session, "verdict"), "suspicious");
            if (closed)
                add_closed_session(&page->text, session);
            else
                add_session(page, session);
            flush(page);
        }
        json_decref(session);
    }
}

/* The last lines are those that stay on a terminal, so they repeat the worst. */
static void add_ending(struct page *page, const struct results *results,
                       const struct tally *tally) {
    struct buffer *out = &page->text;
    buffer_add_char(out, '\n');
    if (!tally->sessions) {
        words_line(out, "No sessions were found in what could be seen.");
        return;
    }
    add_tally(out, tally);
    if (tally->suspicious && tally->sessions > 1) {
        json_t *worst = results_get(results, RESULT_SESSION, 0);
        words_add(out, "Start with ");
        add_name(out, worst);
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
    add_coverage(&page, coverage);
    struct tally tally = {0};
    add_sessions(&page, results, false, &tally);
    add_sessions(&page, results, true, &tally);
    add_glossary(&page);
    add_ending(&page, results, &tally);
    flush(&page);
    buffer_free(&page.text);
    json_decref(page.blind_spots);
}
