/* One record for a person who follows a terminal or a log. */
#include <inttypes.h>

#include "sensor/output/format/finding.h"
#include "sensor/output/format/words.h"

static void add_verdict(struct buffer *out, const char *stage, const char *verdict,
                        const char *route) {
    words_add(out, "%s, %s, route %s", stage ?: "?", verdict ?: "?", route ?: "?");
}

/* The newest item of each signal. */
static void add_evidence(struct buffer *out, const struct record_view *session) {
    VIEW_EACH(item, session->evidence) {
        bool newest = item->signal != NULL;
        VIEW_EACH(other, session->evidence)
            newest = newest && !(other > item && text_equal(item->signal, other->signal));
        if (newest) {
            buffer_add_text(out, "\n    ");
            words_evidence(out, item, session->time);
        }
    }
}

static void add_list(struct buffer *out, const char *label, struct text_list texts) {
    if (!texts.count)
        return;
    buffer_printf(out, "\n    %s: ", label);
    words_list(out, texts);
}

static void add_totals(struct buffer *out, const struct record_view *session) {
    char sent[WORDS_SIZE], received[WORDS_SIZE];
    words_add(out, "; %s", session->state ?: "open");
    if (session->bytes_out || session->bytes_in)
        words_add(out, "; %s sent, %s received", words_bytes(session->bytes_out, sent),
                  words_bytes(session->bytes_in, received));
}

static void add_session(struct buffer *out, const struct record_view *session) {
    buffer_add_text(out, "\n    ");
    add_verdict(out, session->stage, session->verdict, session->route);
    words_add(out, "; session %s", session->session ?: "?");
    if (session->held_back)
        words_add(out, "; %" PRId64 " repeat%s held back", session->held_back,
                  words_plural(session->held_back));
    if (session->kind == RECORD_SESSION)
        add_totals(out, session);
    add_evidence(out, session);
    add_list(out, "signals", session->signals);
    add_list(out, "new risk", session->new_signals);
    add_list(out, "ATT&CK", session->attack);
    if (session->likely_agent) {
        buffer_add_text(out, "\n    ");
        words_add(out, "likely agent: %s", session->likely_agent);
    }
    add_list(out, "MCP servers", session->mcp_servers);
    add_list(out, "unlisted hosts", session->unlisted_hosts);
    add_list(out, "blind spots", session->blind_spots);
}

static void add_correction(struct buffer *out, const struct record_view *correction) {
    const struct previous_view *previous = &correction->previous;
    buffer_add_text(out, "\n    ");
    words_add(out, "session %s %s; was ", correction->session ?: "?", finding_subtype(correction));
    add_verdict(out, previous->stage, previous->verdict, previous->route);
    if (correction->stage) {
        words_add(out, "; now ");
        add_verdict(out, correction->stage, correction->verdict, correction->route);
    }
    if (correction->superseded_by)
        words_add(out, "; superseded by %s", correction->superseded_by);
}

void text_lines(const struct record_view *finding, struct buffer *out) {
    char time[WORDS_SIZE];
    words_add(out, "%s UTC  %s  %s  %s", words_time(finding->time, time), finding->type,
              severity_name(finding->severity), finding->summary ?: "");
    if (finding->kind == RECORD_HEALTH)
        words_add(out, "  [%s %s]", finding_subtype(finding), finding->state ?: "");
    else if (finding->kind == RECORD_AUDIT)
        words_add(out, "  [%s by %s]", finding_subtype(finding), finding->actor ?: "?");
    else if (finding->kind == RECORD_CORRECTION)
        add_correction(out, finding);
    else
        add_session(out, finding);
}
