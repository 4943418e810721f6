/* Objects around a record. */
#include "parsers/feeds/syntax/json.h"
#include "parsers/feeds/unwrap/layers.h"

enum { DOCKER_PART_SIZE = 16 << 10 };

#define UNKNOWN_VENDOR                                                                             \
    "the record has a command line, but is in no known format; describe it under formats in a "    \
    "rule file"

/* Where shippers keep the line that they read, the least processed first. */
static const char *const carriers[] = {"_raw",          "event.original", "full_log", "MESSAGE",
                                       "log",           "message",        "@message", "textPayload",
                                       "SyslogMessage", "RawData",        "Message",  "body",
                                       "line",          "short_message",  "event",    "msg"};

bool is_carrier_key(const char *key) {
    return list_has(LIST_OF(carriers), key);
}

const char *wrapping_host(const struct wrapping *wrapping) {
    for (; wrapping; wrapping = wrapping->outer) {
        const char *host = wrapping->host;
        if (!host)
            host =
                TEXT_AT(wrapping->envelope, "_HOSTNAME", "kubernetes.node.name", "kubernetes.host",
                        "host.hostname", "host.name", "agent.name", "hostname", "Computer", "host");
        if (host && strcmp(host, "localhost") != 0 && strcmp(host, "-") != 0)
            return host;
    }
    return NULL;
}

bool note_miss(struct decoder *decoder, enum outcome_kind kind, const char *reason) {
    if (!decoder->unwrapping.miss.reason)
        decoder->unwrapping.miss = (struct record_outcome){.kind = kind, .reason = reason};
    return false;
}

void report_miss(struct decoder *decoder, struct feed_position start) {
    note_miss(decoder, OUTCOME_UNREADABLE,
              decoder->setup.format ? "the record is not in the configured format"
                                    : "the record is in no known format");
    decoder_report(decoder, decoder->unwrapping.miss.format, start, decoder->unwrapping.miss.kind,
                   decoder->unwrapping.miss.reason);
}

/* journalctl writes a message that has control bytes as a list of numbers. */
static const char *text_of_bytes(struct arena *arena, const struct value *list) {
    size_t size = 0;
    VALUE_EACH(item, list)
        size++;
    char *text = arena_alloc(arena, size + 1), *end = text;
    VALUE_EACH(item, list) {
        int64_t byte = value_number(item, -1);
        if (byte < 1 || byte > UINT8_MAX)
            return NULL;
        *end++ = (char)byte;
    }
    return text;
}

static bool is_whole_json(struct arena *arena, const char *text) {
    const char *fault;
    return *text == '{' && text_ends(text, "}") && json_read(arena, text, strlen(text), &fault);
}

/* Docker's own log marks a part only by leaving out the line break, as shippers do of whole lines
 * too. So the text has to tell. */
static bool is_docker_part(struct decoder *decoder, const char *source, const char *text) {
    if (is_whole_json(&decoder->arena, text)) {
        parts_end(decoder, source);
        return false;
    }
    const char *before = parts_waiting(decoder, source);
    if (strlen(text) % DOCKER_PART_SIZE == 0)
        return true;
    if (!before || *before != '{')
        return !before && text_starts(text, "{\"");
    return strnlen(before, FEED_MAX_TEXT) < FEED_MAX_TEXT &&
           !is_whole_json(&decoder->arena, arena_printf(&decoder->arena, "%s%s", before, text));
}

/* Container runtimes cut a long line into parts. */
static bool open_container_line(struct decoder *decoder, const struct value *envelope,
                                const char *text, const struct wrapping *at) {
    struct arena *arena = &decoder->arena;
    const char *stream = TEXT_AT(envelope, "stream", "source");
    const char *container =
        TEXT_AT(envelope, "CONTAINER_ID", "container_id", "kubernetes.pod_name");
    const char *tag = TEXT_AT(envelope, "logtag", "_p");
    if (!container && !tag && !text_equal(stream, "stdout") && !text_equal(stream, "stderr"))
        return open_text(decoder, text, at);
    const char *source = arena_printf(arena, "%u %.80s %.8s", at->depth, container ? container : "",
                                      stream ? stream : "");
    bool part = text_equal(tag, "P") ||
                (value_true(VALUE_ANY(envelope, "CONTAINER_PARTIAL_MESSAGE", "partial_message")) &&
                 !value_true(VALUE_ANY(envelope, "CONTAINER_PARTIAL_LAST", "partial_last")));
    if (!part && !tag && !container && !text_ends(text, "\n"))
        part = is_docker_part(decoder, source, text);
    if (!part && !parts_waiting(decoder, source))
        return open_text(decoder, text, at);
    parts_add(decoder, source, text, !part, at);
    return true;
}

static bool open_carrier(struct decoder *decoder, const struct value *envelope,
                         const struct value *carrier, const struct wrapping *outer) {
    struct wrapping at = layer_inside(outer);
    at.envelope = envelope;
    at.shared = true;
    at.syslog |= VALUE_ANY(envelope, "syslogtag", "programname") != NULL; /* rsyslog's own JSON */
    const char *text = !carrier                      ? NULL
                       : carrier->type == VALUE_LIST ? text_of_bytes(&decoder->arena, carrier)
                                                     : value_text(carrier);
    return text && *text && open_container_line(decoder, envelope, text, &at);
}

static bool open_carriers(struct decoder *decoder, const struct value *envelope,
                          const struct wrapping *at) {
    const char *audit = audit_line_of_journal(&decoder->arena, envelope);
    if (audit)
        return open_carrier(decoder, envelope, TEXT_VALUE(audit), at);
    for (size_t i = 0; i < COUNT(carriers); i++)
        if (open_carrier(decoder, envelope, value_at(envelope, carriers[i]), at))
            return true;
    return false;
}

/* Under a key that is no known carrier, only a text that plainly is a record counts. */
static bool starts_as_record(const char *text) {
    return *text == '{' || text_starts(text, "[{") || text_starts(text, "<Event") ||
           audit_record_in(text) == text;
}

/* Loki gives each line as [TIME, TEXT]. Other lists hold records at most. */
static bool is_timed_line(const struct value *list, const struct value *item) {
    return starts_as_record(item->text) ||
           (item == list->first->next && !item->next && field_time(list->first));
}

static bool open_members(struct decoder *decoder, const struct value *value, bool texts,
                         const struct wrapping *outer) {
    struct wrapping at = layer_inside(outer);
    at.envelope = value_is_object(value) ? value : NULL;
    bool found = false;
    for (const struct value *member = value->first; member; member = member->next)
        if (member->first)
            found |= open_value(decoder, member, &at);
    if (found || !texts)
        return found;
    struct record_outcome miss = decoder->unwrapping.miss;
    for (const struct value *member = value->first; member; member = member->next)
        if (member->type == VALUE_TEXT &&
            (member->key ? starts_as_record(member->text) && !is_carrier_key(member->key)
                         : is_timed_line(value, member)))
            found |= open_text(decoder, member->text, &at);
    decoder->unwrapping.miss = miss;
    return found;
}

static bool open_reshaped(struct decoder *decoder, const struct value *record,
                          const struct wrapping *outer) {
    const struct value *reshaped = windows_event_reshaped(&decoder->arena, record);
    if (!reshaped)
        reshaped = ecs_original_shape(&decoder->arena, record);
    struct wrapping at = layer_inside(outer);
    at.envelope = record;
    return reshaped && open_value(decoder, reshaped, &at);
}

static bool is_log_entry(const struct value *record) {
    return VALUE_ANY(record, "level", "severity", "log.level") &&
           VALUE_ANY(record, "msg", "message");
}

static bool tells_of_a_command(const struct value *record) {
    for (const struct value *member = record->first; member; member = member->next)
        if (*member->key != '_' /* journald's, of whoever logs */ &&
            (strcasestr(member->key, "cmdline") || strcasestr(member->key, "commandline") ||
             strcasestr(member->key, "cmd_line") || strcasestr(member->key, "command_line") ||
             text_equal(member->key, "argv")))
            return true;
    return false;
}

bool open_value(struct decoder *decoder, const struct value *value, const struct wrapping *at) {
    if (at->depth > MAX_LAYERS)
        return false;
    if (!value_is_object(value))
        return open_members(decoder, value, true, at);
    if (decode_expected(decoder, value, at) ||
        open_carrier(decoder, value, value_at(value, "_raw"), at))
        return true;
    /* A shipper's own schema declines what it only carries. The original is then the best. */
    bool declined = false;
    if (decode_in_c(decoder, value, at, &declined) ||
        (!declined && decode_mapped(decoder, value, at, true)) || open_otlp(decoder, value, at) ||
        open_audit_object(decoder, value, at) || open_carriers(decoder, value, at) ||
        open_reshaped(decoder, value, at) ||
        (declined && decode_mapped(decoder, value, at, false)) ||
        open_members(decoder, value, !declined, at))
        return true;
    if (!decoder->setup.format && tells_of_a_command(value)) {
        decoder->unwrapping.miss.reason = NULL;
        return note_miss(decoder, OUTCOME_UNREADABLE, UNKNOWN_VENDOR);
    }
    return is_log_entry(value) && note_miss(decoder, OUTCOME_IRRELEVANT, FOREIGN_LINE);
}

void unwrap_record(struct decoder *decoder, const struct value *record,
                   struct feed_position start) {
    decoder->unwrapping.miss.reason = NULL;
    if (!open_value(decoder, record, &(struct wrapping){.start = start}))
        report_miss(decoder, start);
}
