/* One record for a person who follows a terminal or a log. */
#include <inttypes.h>

#include "parsers/base/text.h"
#include "sensor/format/finding.h"
#include "sensor/format/words.h"

static void add_verdict(struct buffer *out, const json_t *record) {
    words_add(out, "%s, %s, route %s", words_or(record, "stage", "?"),
              words_or(record, "verdict", "?"), words_or(record, "route", "?"));
}

/* The newest item of each signal. */
static void add_evidence(struct buffer *out, const struct finding *finding) {
    size_t count = json_array_size(finding->evidence);
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(finding->evidence, i);
        const char *signal = record_text(item, "signal");
        bool newest = signal != NULL;
        for (size_t later = i + 1; later < count && newest; later++)
            newest = !text_equal(signal,
                                 record_text(json_array_get(finding->evidence, later), "signal"));
        if (newest) {
            buffer_add_text(out, "\n    ");
            words_evidence(out, item, finding->time);
        }
    }
}

static void add_session(struct buffer *out, const struct finding *finding) {
    const json_t *record = finding->record;
    buffer_add_text(out, "\n    ");
    add_verdict(out, record);
    words_add(out, "; session %s", words_or(record, "session", "?"));
    int64_t held = record_number(record, "held_back");
    if (held)
        words_add(out, "; %" PRId64 " repeat%s held back", held, words_plural(held));
    add_evidence(out, finding);
    const json_t *blind_spots = json_object_get(record, "blind_spots");
    if (json_array_size(blind_spots)) {
        buffer_add_text(out, "\n    blind spots: ");
        words_list(out, blind_spots);
    }
}

static void add_correction(struct buffer *out, const struct finding *finding) {
    const json_t *record = finding->record;
    buffer_add_text(out, "\n    ");
    words_add(out, "session %s %s; was ", words_or(record, "session", "?"), finding->subtype);
    add_verdict(out, json_object_get(record, "previous"));
    if (record_text(record, "stage")) {
        words_add(out, "; now ");
        add_verdict(out, record);
    }
    if (record_text(record, "superseded_by"))
        words_add(out, "; superseded by %s", record_text(record, "superseded_by"));
}

void text_lines(const struct finding *finding, struct buffer *out) {
    const json_t *record = finding->record;
    char time[WORDS_SIZE];
    words_add(out, "%s UTC  %s  %s  %s", words_time(finding->time, time), finding->type,
              severity_name(finding->severity), words_or(record, "summary", ""));
    if (finding->kind == FINDING_HEALTH)
        words_add(out, "  [%s %s]", finding->subtype, words_or(record, "state", ""));
    else if (finding->kind == FINDING_AUDIT)
        words_add(out, "  [%s by %s]", finding->subtype, words_or(record, "actor", "?"));
    else if (finding->kind == FINDING_CORRECTION)
        add_correction(out, finding);
    else
        add_session(out, finding);
}
