#include "sensor/format/words.h"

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

static const struct term signals[] = {
    {"harness", "A known agent's process ran."},
    {"sandbox", "The agent ran in a container or started one."},
    {"instructions", "An agent's instruction file was written."},
    {"edits", "The agent wrote source files."},
    {"validation", "A test runner or linter ran."},
    {"llm", "A model provider was looked up or called."},
    {"agent_loop", "Requests grew turn by turn, as an agent's do."},
    {"overprivileged", "The agent ran without approval prompts or with wide access."},
    {"credentials", "The agent read keys or a secret store."},
    {"publish", "The agent pushed code, published a package or deployed."},
    {"egress", "A connection left the declared sandbox or asked for cloud metadata."},
    {"production", "The agent reached or named a protected asset."},
    {"destructive", "The agent dropped, wiped or tore down something."},
    {"freeze", "The agent acted during a change freeze."},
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

void words_list(struct buffer *out, const json_t *texts) {
    for (size_t i = 0; i < json_array_size(texts); i++) {
        const char *text = json_string_value(json_array_get(texts, i));
        words_add(out, "%s%s", i ? ", " : "", text ? text : "?");
    }
}

const char *words_or(const json_t *object, const char *key, const char *otherwise) {
    const char *text = record_text(object, key);
    return text ? text : otherwise;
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

const char *words_signal(const char *name) {
    return meaning_of(signals, COUNT(signals), name);
}

json_t *words_glossary(void) {
    json_t *glossary = json_object();
    for (size_t i = 0; i < COUNT(signals); i++)
        record_set(glossary, signals[i].name, json_text(signals[i].meaning));
    for (size_t i = 0; i < COUNT(blind_spots); i++)
        record_set(glossary, blind_spots[i].name, json_text(blind_spots[i].meaning));
    return glossary;
}

void words_title(struct buffer *out, const json_t *session) {
    const char *agent = words_or(session, "agent", "LLM traffic");
    words_add(out, "%s%s on %s", agent, text_equal(agent, "unknown") ? " agent" : "",
              words_or(session, "host", "an unknown host"));
    if (record_text(session, "user"))
        words_add(out, " (%s)", record_text(session, "user"));
}

void words_citation(struct buffer *out, const json_t *item) {
    words_add(out, "%s", words_or(item, "source", "?"));
    if (record_number(item, "record"))
        words_add(out, ":%" PRId64, record_number(item, "record"));
}

void words_evidence(struct buffer *out, const json_t *item, nanos day) {
    char text[WORDS_SIZE];
    nanos time = record_time(item, "time");
    bool same_day = time && day && time / DAY == day / DAY;
    words_add(out, "%s  %-14s  %s  [", words_time(time, text) + (same_day ? DATE_LENGTH + 1 : 0),
              words_or(item, "signal", "(context)"), words_or(item, "summary", ""));
    words_citation(out, item);
    buffer_add_char(out, ']');
}

bool words_attribution(struct buffer *out, const json_t *item) {
    static const struct term methods[] = {
        {"config", "is declared in the configuration"},
        {"feed", "was reported by the host's own feed"},
        {"socket", "is the local end of a socket in the host's feed"},
        {"dhcp", "was leased to this name by DHCP (any machine can claim a name)"},
        {"none", "could not be tied to any host"},
    };
    const json_t *attribution = json_object_get(item, "attribution");
    const char *how = meaning_of(methods, COUNT(methods), record_text(attribution, "method"));
    if (!*how)
        return false;
    words_add(out, "%s %s", words_or(item, "client_ip", "The address"), how);
    if (record_text(attribution, "source")) {
        char text[WORDS_SIZE];
        words_add(out, " at %s  [", words_time(record_time(attribution, "time"), text));
        words_citation(out, attribution);
        buffer_add_char(out, ']');
    }
    return true;
}

void words_approval(struct buffer *out, const json_t *approval) {
    static const char *const patterns[] = {"agent", "host", "user"};
    words_add(out, "%s (", words_or(approval, "reason", words_or(approval, "id", "approval")));
    for (size_t i = 0; i < COUNT(patterns); i++)
        if (record_text(approval, patterns[i]))
            words_add(out, "%s %s, ", patterns[i], record_text(approval, patterns[i]));
    const json_t *providers = json_object_get(approval, "providers");
    if (json_array_size(providers)) {
        words_add(out, "provider ");
        words_list(out, providers);
        words_add(out, ", ");
    }
    char text[WORDS_SIZE];
    nanos expires = record_time(approval, "expires");
    if (expires)
        words_add(out, "until %s)", words_time(expires, text));
    else
        words_add(out, "no expiry)");
}
