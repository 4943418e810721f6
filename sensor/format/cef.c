/* ArcSight Common Event Format, version 0. */
#include <inttypes.h>

#include "parsers/base/text.h"
#include "sensor/format/finding.h"

enum { NAME_LIMIT = 512, VALUE_LIMIT = 1023 }; /* bytes, as the CEF dictionary allows */

static const int severities[] = {1, 3, 5, 8, 10};

/* CEF has no way to write other control characters, so they are spelled out as on a terminal. */
static void add_escaped(struct buffer *out, const char *text, size_t limit, char special) {
    struct buffer shown = {0};
    for (size_t at = 0, length = strlen(text); at < length;) {
        char character[5] = {0};
        size_t size = MAX(utf8_sequence(text + at, length - at), 1);
        if (at + size > limit)
            break;
        memcpy(character, text + at, size);
        at += size;
        if (special == '=' && (*character == '\n' || *character == '\r')) {
            buffer_add_text(out, *character == '\n' ? "\\n" : "\\r");
            continue;
        }
        buffer_truncate(&shown, 0);
        buffer_add_printable(&shown, character);
        for (const char *byte = shown.data; *byte; byte++) {
            if (*byte == '\\' || *byte == special)
                buffer_add_char(out, '\\');
            buffer_add_char(out, *byte);
        }
    }
    buffer_free(&shown);
}

static void add_text(struct buffer *out, const char *key, const char *text) {
    if (!text || !*text)
        return;
    buffer_printf(out, " %s=", key);
    add_escaped(out, text, VALUE_LIMIT, '=');
}

static void add_number(struct buffer *out, const char *key, int64_t number) {
    if (number)
        buffer_printf(out, " %s=%" PRId64, key, number);
}

/* One of CEF's custom fields, labelled with the native key whose text, list or number it holds. */
static void add_custom(struct buffer *out, const char *key, const json_t *from, const char *label) {
    const json_t *value = json_object_get(from, label);
    size_t before = out->size;
    if (json_is_array(value)) {
        struct buffer list = {0};
        for (size_t i = 0; i < json_array_size(value); i++)
            if (json_is_string(json_array_get(value, i)))
                buffer_printf(&list, "%s%s", i ? "," : "",
                              json_string_value(json_array_get(value, i)));
        add_text(out, key, list.data);
        buffer_free(&list);
    }
    add_text(out, key, json_string_value(value));
    add_number(out, key, json_integer_value(value));
    if (out->size > before)
        buffer_printf(out, " %sLabel=%s", key, label);
}

/* Older receivers take only IPv4 in src and dst. */
static void add_address(struct buffer *out, const char *key, const char *v6_key, const json_t *item,
                        const char *native) {
    const char *address = record_text(item, native);
    if (address && strchr(address, ':'))
        add_custom(out, v6_key, item, native);
    else
        add_text(out, key, address);
}

static void add_connection(struct buffer *out, const json_t *item) {
    add_address(out, "src", "c6a2", item, "client_ip");
    add_number(out, "spt", record_number(item, "client_port"));
    add_address(out, "dst", "c6a3", item, "server_ip");
    add_number(out, "dpt", record_number(item, "server_port"));
    add_text(out, "dhost", record_text(item, "name"));
    add_text(out, "proto", record_text(item, "transport"));
    add_text(out, "app", record_text(item, "protocol"));
}

static void add_header(struct buffer *out, const struct finding *finding) {
    buffer_printf(out, "CEF:0|agenttap|agenttap|%s|%s:", AGENTTAP_VERSION, finding->type);
    add_escaped(out, finding->subtype, NAME_LIMIT, '|');
    buffer_add_char(out, '|');
    json_t *title = finding_title(finding);
    add_escaped(out, json_string_value(title), NAME_LIMIT, '|');
    json_decref(title);
    buffer_printf(out, "|%d|", severities[finding->severity]);
}

void cef_line(const struct finding *finding, struct buffer *out) {
    static const struct mapping texts[] = {
        {"externalId", "id"}, {"cat", "type"},    {"dvchost", "sensor"}, {"shost", "host"},
        {"suser", "user"},    {"suser", "actor"}, {"act", "route"},      {"reason", "reason"},
    };
    static const struct mapping customs[] = {
        {"cs1", "session"},
        {"cs2", "agent"},
        {"cs3", "providers"},
        {"cs4", "verdict"},
        {"cs5", "signals"},
        {"cs6", "blind_spots"},
        {"flexString1", "attack"},
        {"flexString2", "confidence"},
        {"flexString2", "superseded_by"},
        {"flexString2", "subject"},
        {"cn1", "revision"},
        {"cn2", "held_back"},
    };
    const json_t *record = finding->record, *process = json_object_get(record, "process");
    add_header(out, finding);
    buffer_printf(out, "rt=%" PRId64, finding->time / MILLISECOND);
    add_number(out, "start", record_time(record, "start") / MILLISECOND);
    add_number(out, "end", record_time(record, "end") / MILLISECOND);
    for (size_t i = 0; i < COUNT(texts); i++)
        add_text(out, texts[i].to, record_text(record, texts[i].from));
    add_text(out, "sproc", record_text(process, "name"));
    add_number(out, "spid", record_number(process, "pid"));
    add_connection(out, finding->connection);
    add_number(out, "out", record_number(record, "bytes_out"));
    add_number(out, "in", record_number(record, "bytes_in"));
    for (size_t i = 0; i < COUNT(customs); i++)
        add_custom(out, customs[i].to, record, customs[i].from);
    add_text(out, "msg", record_text(record, "summary"));
}
