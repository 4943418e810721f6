#include "sensor/output/format/words.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "parsers/base/text.h"
#include "parsers/base/timestamp.h"

enum { DATE_LENGTH = sizeof "2026-10-05" - 1, SECONDS_LENGTH = sizeof "2026-10-05 09:00:12" - 1 };

struct term {
    const char *name, *meaning;
};

static const struct term blind_spots[] = {
    {"no-endpoint-telemetry", "No feed covers this host, so its processes and files are unknown."},
    {"no-network-visibility", "None of this host's traffic was captured, so calls may be missed."},
    {"no-ancestry", "The feed gives no parent processes, so actions are tied by time alone."},
    {"broken-ancestry",
     "A process's parent is unknown or gone, so some of the agent's actions may be missing."},
    {"no-file-events", "The feed reports no file activity, so edits are not seen."},
    {"no-socket-owner", "No feed says which process made the connections."},
    {"short-lived-containers",
     "The host can run containers but reports none, so brief ones are missed."},
    {"encrypted-prompt-content", "Prompts are encrypted, so only their size is known."},
    {"hidden-name", "A destination's name was encrypted or lost."},
    {"shared-address", "Several machines share this address, so the traffic may be another's."},
    {"ambiguous-host", "More than one host fits this name or address."},
    {"packet-loss", "Packets were lost, so connections may be missing."},
    {"state-evicted", "A memory limit was reached and some history was dropped."},
};

static void add_formatted(struct buffer *out, const char *format, va_list args) PRINTF_LIKE(2, 0);
static void add_formatted(struct buffer *out, const char *format, va_list args) {
    char *text = NULL;
    if (vasprintf(&text, format, args) < 0)
        return;
    buffer_add_printable(out, text);
    free(text);
}

void words_add(struct buffer *out, const char *format, ...) {
    va_list args;
    va_start(args, format);
    add_formatted(out, format, args);
    va_end(args);
}

void words_line(struct buffer *out, const char *format, ...) {
    va_list args;
    va_start(args, format);
    add_formatted(out, format, args);
    va_end(args);
    buffer_add_char(out, '\n');
}

void words_list(struct buffer *out, struct text_list texts) {
    for (size_t i = 0; i < texts.count; i++)
        words_add(out, "%s%s", i ? ", " : "", texts.items[i]);
}

const char *words_time(nanos time, char out[WORDS_SIZE]) {
    if (!time)
        return "unknown";
    time_format(time, out);
    out[DATE_LENGTH] = ' ';
    out[SECONDS_LENGTH] = '\0';
    return out;
}

const char *words_duration(nanos duration, char out[WORDS_SIZE]) {
    int days = (int)(duration / DAY), hours = (int)(duration % DAY / HOUR);
    int minutes = (int)(duration % HOUR / MINUTE), seconds = (int)(duration % MINUTE / SECOND);
    if (days)
        snprintf(out, WORDS_SIZE, "%d d %d h", days, hours);
    else if (hours)
        snprintf(out, WORDS_SIZE, "%d h %d min", hours, minutes);
    else if (minutes)
        snprintf(out, WORDS_SIZE, "%d min %d s", minutes, seconds);
    else
        snprintf(out, WORDS_SIZE, "%d s", seconds);
    return out;
}

const char *words_bytes(int64_t bytes, char out[WORDS_SIZE]) {
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    double size = (double)bytes;
    size_t unit = 0;
    while (size >= 999.95 && unit + 1 < COUNT(units)) {
        size /= 1000;
        unit++;
    }
    snprintf(out, WORDS_SIZE, "%.*f %s", unit ? 1 : 0, size, units[unit]);
    return out;
}

const char *words_count(int64_t count, char out[WORDS_SIZE]) {
    char digits[WORDS_SIZE];
    int length = snprintf(digits, sizeof digits, "%" PRId64, MAX(count, 0));
    char *at = out;
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *at++ = ',';
        *at++ = digits[i];
    }
    *at = '\0';
    return out;
}

const char *words_plural(int64_t count) {
    return count == 1 ? "" : "s";
}

static const char *meaning_of(const struct term *terms, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (text_equal(terms[i].name, name))
            return terms[i].meaning;
    return "";
}

const char *words_blind_spot(const char *name) {
    return meaning_of(blind_spots, COUNT(blind_spots), name);
}

const char *words_signal(const struct rules *rules, const char *name) {
    return rules_signal(rules, signal_named(name))->meaning ?: "";
}

json_t *words_glossary(const struct rules *rules) {
    json_t *glossary = json_object();
    SIGNALS_EACH(signal, rules_signals(rules))
        record_set(glossary, signal_name(signal), json_text(rules_signal(rules, signal)->meaning));
    for (size_t i = 0; i < COUNT(blind_spots); i++)
        record_set(glossary, blind_spots[i].name, json_text(blind_spots[i].meaning));
    return glossary;
}

void words_title(struct buffer *out, const struct record_view *session) {
    words_add(out, "%s%s on %s", session->agent ?: "LLM traffic",
              text_equal(session->agent, "unknown") ? " agent" : "",
              session->host ?: "an unknown host");
    if (session->user)
        words_add(out, " (%s)", session->user);
}

/* "span.pcap:6" */
static void add_citation(struct buffer *out, const struct citation_view *cited) {
    words_add(out, "%s", cited->source ?: "?");
    if (cited->record)
        words_add(out, ":%" PRId64, cited->record);
}

void words_evidence(struct buffer *out, const struct evidence_view *item, nanos day) {
    char text[WORDS_SIZE];
    nanos time = item->cited.time;
    bool same_day = time && day && time / DAY == day / DAY;
    words_add(out, "%s  %-14s  %s  [", words_time(time, text) + (same_day ? DATE_LENGTH + 1 : 0),
              item->signal ?: "(context)", item->summary ?: "");
    add_citation(out, &item->cited);
    buffer_add_char(out, ']');
}

bool words_attribution(struct buffer *out, const struct evidence_view *item) {
    static const struct term methods[] = {
        {"config", "is declared in the configuration"},
        {"feed", "was reported by the host's own feed"},
        {"socket", "is the local end of a socket in the host's feed"},
        {"matched", "made connections that kept matching the host's socket records"},
        {"dhcp", "was leased to this name by DHCP (any machine can claim a name)"},
        {"none", "could not be tied to any host"},
    };
    const char *how = meaning_of(methods, COUNT(methods), item->attribution.method);
    if (!*how)
        return false;
    words_add(out, "%s %s", item->client_ip ?: "The address", how);
    if (item->attribution.cited.source) {
        char text[WORDS_SIZE];
        words_add(out, " at %s  [", words_time(item->attribution.cited.time, text));
        add_citation(out, &item->attribution.cited);
        buffer_add_char(out, ']');
    }
    return true;
}

static void add_term(struct buffer *out, const char *label, const char *value) {
    if (value)
        words_add(out, "%s %s, ", label, value);
}

void words_approval(struct buffer *out, const struct approval_view *approval) {
    words_add(out, "%s (", approval->reason ?: approval->id ?: "approval");
    add_term(out, "agent", approval->agent);
    add_term(out, "host", approval->host);
    add_term(out, "user", approval->user);
    if (approval->providers.count) {
        words_add(out, "provider ");
        words_list(out, approval->providers);
        words_add(out, ", ");
    }
    char text[WORDS_SIZE];
    add_term(out, "from", approval->starts ? words_time(approval->starts, text) : NULL);
    if (approval->expires)
        words_add(out, "until %s)", words_time(approval->expires, text));
    else
        words_add(out, "no expiry)");
}
