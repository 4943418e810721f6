/* Text around a record. */
#include "parsers/base/ascii.h"
#include "parsers/feeds/syntax/encoding.h"
#include "parsers/feeds/syntax/json.h"
#include "parsers/feeds/syntax/xml.h"
#include "parsers/feeds/unwrap/layers.h"

enum { CLOCK_WITHIN = 64 };

static const char xml_source[] = "xml";

/* RFC 5424 puts a byte-order mark before a message. */
static const char *trim_start(const char *text) {
    text += strspn(text, " \t\r\n");
    text += utf8_mark_size(text);
    return text + strspn(text, " \t\r\n");
}

/* What is left of a record that was cut in two. */
static bool is_fragment(const char *line) {
    return strstr(line, "\":") || strstr(line, "\"}") || strstr(line, "</Data>");
}

static bool line_is_from_a_log(const char *line) {
    size_t size = strnlen(line, CLOCK_WITHIN);
    for (size_t at = 1; at + 5 < size && line[at] != '{'; at++)
        if (line[at] == ':' && is_digit(line[at - 1]) && is_digit(line[at + 1]) &&
            is_digit(line[at + 2]) && line[at + 3] == ':' && is_digit(line[at + 4]))
            return !memmem(line, at, "\":", 2);
    return text_starts(line, "level=");
}

bool unwrap_passes_over(struct decoder *decoder, const char *line) {
    /* Programs also print banners and stack traces, whose lines have no time. */
    bool *shared = &decoder->unwrapping.shares_a_log;
    bool timed = line_is_from_a_log(line);
    *shared |= timed;
    return timed || (*shared && !is_fragment(line));
}

static const char *xml_event_in(const char *line) {
    while ((line = strstr(line, "<Event")) && !strchr("> \t\r\n", line[strlen("<Event")]))
        line++;
    return line;
}

/* "TIME stdout F TEXT", as containerd and CRI-O write it. Gives where "stdout" stands, or NULL. */
static const char *container_stream_in(const char *line) {
    const char *stream = is_digit(*line) ? line + strcspn(line, " ") : "";
    return (text_starts(stream, " stdout ") || text_starts(stream, " stderr ")) &&
                   (stream[8] == 'P' || stream[8] == 'F') && (stream[9] == ' ' || !stream[9])
               ? stream + 1
               : NULL;
}

bool line_may_hold_record(struct decoder *decoder, const char *line) {
    for (unsigned depth = 0; line && depth < MAX_LAYERS; depth++) {
        line = trim_start(line);
        if (strstr(line, "{\"") || xml_event_in(line) || audit_record_in(line) ||
            container_stream_in(line) || line_is_mapped(decoder, line))
            return true;
        const char *host, *message = syslog_message(&decoder->arena, line, &host);
        line = message ? message : line_without_prefix(&decoder->arena, line);
    }
    return false;
}

static bool refuse(struct decoder *decoder, const char *fault, const struct wrapping *at) {
    decoder_report(decoder, NULL, at->start, OUTCOME_UNREADABLE, fault);
    return true;
}

static bool open_json(struct decoder *decoder, const char *text, const struct wrapping *at) {
    struct arena *arena = &decoder->arena;
    const char *fault, *ignored;
    const struct value *value = json_read_any(arena, text, strlen(text), &fault);
    if (!value && at->syslog && strstr(text, "#0")) {
        text = syslog_unescape(arena, text);
        value = json_read_any(arena, text, strlen(text), &ignored);
    }
    if (value)
        return open_value(decoder, value, at) ||
               (at->shared && note_miss(decoder, OUTCOME_IRRELEVANT, FOREIGN_LINE));
    /* Programs print other things in braces too. */
    if (text[strspn(text, "[{ \t\r\n")] != '"')
        return at->shared && note_miss(decoder, OUTCOME_IRRELEVANT, FOREIGN_LINE);
    return refuse(decoder, fault, at);
}

static bool open_xml(struct decoder *decoder, const char *text, const struct wrapping *at) {
    static const char closing[] = "</Event>";
    const char *end = strstr(text, closing), *fault;
    if (!end && !decoder->unwrapping.ending_parts) {
        parts_add(decoder, xml_source, text, false, at);
        return true;
    }
    bool found = false;
    for (; text && (end = strstr(text, closing)); text = xml_event_in(end)) {
        const char *event =
            arena_text(&decoder->arena, text, (size_t)(end - text) + strlen(closing));
        event = at->syslog ? syslog_unescape(&decoder->arena, event) : event;
        const struct value *record = xml_read_event(&decoder->arena, event, strlen(event), &fault);
        found |= record ? open_value(decoder, record, at) : refuse(decoder, fault, at);
    }
    return text ? refuse(decoder, RECORD_CUT_OFF, at) : found;
}

static bool open_container_log(struct decoder *decoder, const char *stream,
                               const struct wrapping *outer) {
    struct wrapping at = layer_inside(outer);
    at.shared = true;
    const char *source = arena_printf(&decoder->arena, "%u %.6s", at.depth, stream);
    const char *tag = stream + strlen("stdout "), *text = tag + 1 + (tag[1] == ' ');
    if (*tag == 'F' && !parts_waiting(decoder, source))
        return open_text(decoder, text, &at);
    parts_add(decoder, source, text, *tag == 'F', &at);
    return true;
}

/* A record after words of any other kind. */
static bool open_after_prefix(struct decoder *decoder, const char *line,
                              const struct wrapping *at) {
    const char *json = strstr(line, "{\""), *xml = xml_event_in(line),
               *audit = audit_record_in(line), *fault;
    if (xml && (!json || xml < json) && (!audit || xml < audit))
        return open_xml(decoder, xml, at);
    if (audit && (!json || audit < json)) {
        open_audit(decoder, audit, at);
        return true;
    }
    const struct value *record =
        json ? json_read(&decoder->arena, json, strlen(json), &fault) : NULL;
    if (record && open_value(decoder, record, at))
        return true;
    if (strstr(line, "</Event>"))
        return refuse(decoder, "the start of the record is missing", at);
    /* "TIME {"cut off" */
    if (json && !record && !at->shared && json - line < CLOCK_WITHIN &&
        !memchr(line, '"', (size_t)(json - line)))
        return refuse(decoder, fault, at);
    decoder->unwrapping.shares_a_log |= at->shared;
    if (at->shared || unwrap_passes_over(decoder, line))
        return note_miss(decoder, OUTCOME_IRRELEVANT, FOREIGN_LINE);
    return !record && note_miss(decoder, OUTCOME_UNREADABLE,
                                decoder->unwrapping.audit ? "the line is no audit record"
                                : decoder->likely_line    ? "the line is not in the feed's format"
                                                          : "the line is not JSON");
}

static bool open_one_line(struct decoder *decoder, const char *line, const struct wrapping *outer) {
    if (audit_record_in(line) == line) {
        open_audit(decoder, line, outer);
        return true;
    }
    if (decode_line(decoder, line, outer))
        return true;
    const char *stream = container_stream_in(line);
    if (stream)
        return open_container_log(decoder, stream, outer);
    struct wrapping at = layer_inside(outer);
    const char *message = syslog_message(&decoder->arena, line, &at.host);
    at.syslog |= message != NULL;
    at.shared |= message || *line != '"';
    if (!message)
        message = line_without_prefix(&decoder->arena, line);
    return message ? open_text(decoder, message, &at) : open_after_prefix(decoder, line, outer);
}

bool open_text(struct decoder *decoder, const char *text, const struct wrapping *at) {
    if (at->depth > MAX_LAYERS)
        return false;
    text = trim_start(text);
    if (*text == '{' || text_starts(text, "[{") || text_starts(text, "[\"{"))
        return open_json(decoder, text, at);
    if (*text == '<' && xml_event_in(text) == text)
        return open_xml(decoder, text, at);
    const char *end = strchrnul(text, '\n');
    if (!*end)
        return open_one_line(decoder, text, at);
    if (!end[strspn(end, "\r\n")])
        return open_one_line(
            decoder, arena_text(&decoder->arena, text, (size_t)(end - text) - (end[-1] == '\r')),
            at);
    const struct value *rendered =
        windows_event_of_text(&decoder->arena, text, TEXT_AT(at->envelope, "_time"));
    if (rendered)
        return open_value(decoder, rendered, at);
    if (xml_event_in(text))
        return open_after_prefix(decoder, text, at);
    bool found = false;
    for (size_t size; *text; text += size + strspn(text + size, "\r\n")) {
        size = strcspn(text, "\r\n");
        found |= open_one_line(decoder, arena_text(&decoder->arena, text, size), at);
    }
    return found;
}

/* An event that a syslog line opened goes on in lines that have no header. */
static bool continues_xml(struct decoder *decoder, const char *line, const struct wrapping *at) {
    const char *host;
    if (!parts_waiting(decoder, xml_source))
        return false;
    if (xml_event_in(line) || syslog_message(&decoder->arena, line, &host)) {
        parts_end(decoder, xml_source);
        return false;
    }
    parts_add(decoder, xml_source, arena_printf(&decoder->arena, "\n%s", line),
              strstr(line, "</Event>"), at);
    return true;
}

void unwrap_line(struct decoder *decoder, const char *line, struct feed_position start) {
    const struct wrapping at = {.start = start};
    if (continues_xml(decoder, line, &at))
        return;
    decoder->unwrapping.miss.reason = NULL;
    if (!open_text(decoder, line, &at))
        report_miss(decoder, start);
}
