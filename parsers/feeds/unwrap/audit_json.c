/* Audit events that laurel or go-audit wrote as one object, back into the lines of audit.log, so
 * that one reader knows what the kernel's fields mean. */
#include <stdio.h>

#include "parsers/base/ascii.h"
#include "parsers/feeds/unwrap/layers.h"

struct writing {
    struct decoder *decoder;
    const struct wrapping *at;
    const char *node, *stamp;
    struct buffer line;
};

static void begin_line(struct writing *out, const char *type) {
    buffer_truncate(&out->line, 0);
    if (out->node && !strchr(out->node, ' '))
        buffer_printf(&out->line, "node=%s ", out->node);
    buffer_printf(&out->line, "type=%s msg=audit(%s):", type, out->stamp);
}

static void end_line(struct writing *out) {
    open_audit_line(out->decoder, out->line.data, out->line.size, out->at);
}

/* The kernel writes any text that is not plain as hex. laurel writes such bytes as %NN. */
static void add_hex(struct buffer *line, const char *text) {
    static const char digits[] = "0123456789ABCDEF";
    while (*text) {
        int escaped = *text == '%' ? hex_byte(text + 1) : -1;
        uint8_t byte = (uint8_t)(escaped < 0 ? *text : escaped);
        buffer_add(line, (char[]){digits[byte >> 4], digits[byte & 15]}, 2);
        text += escaped < 0 ? 1 : 3;
    }
}

static void add_text(struct buffer *line, const char *key, const char *text) {
    buffer_printf(line, " %s=%s", key, *text ? "" : "\"\"");
    add_hex(line, text);
}

static bool holds_text(const char *key) {
    static const char *const keys[] = {"comm", "exe", "cwd", "name", "saddr", "key", "UID", "AUID"};
    return list_has(LIST_OF(keys), key);
}

static void add_word(struct buffer *line, const char *key, const char *word) {
    if (text_starts(word, "0x"))
        word += 2;
    if (strpbrk(key, " \x1d") || strpbrk(word, " \x1d"))
        return;
    if (text_starts(word, "0o"))
        buffer_printf(line, " %s=0%s", key, word + 2);
    else
        buffer_printf(line, " %s=%s", key, word);
}

/* ARGV holds the registers of a system call, and the arguments of a program. */
static void add_arguments(struct buffer *line, const char *type, const struct value *list) {
    bool title = text_equal(type, "PROCTITLE");
    size_t number = 0;
    VALUE_EACH(item, list) {
        const char *text = item->type == VALUE_TEXT ? item->text : "..."; /* laurel cut some out */
        char key[sizeof "a18446744073709551615"];
        snprintf(key, sizeof key, "a%zu", number++);
        if (title) {
            buffer_add_text(line, number == 1 ? " proctitle=" : "00");
            add_hex(line, text);
        } else {
            (text_equal(type, "SYSCALL") ? add_word : add_text)(line, key, text);
        }
    }
}

/* Where laurel was told to join the arguments with spaces. */
static void add_joined_arguments(struct writing *out, const char *joined) {
    struct event_process process = {0};
    command_set_joined(&out->decoder->arena, &process, joined);
    char *rest, *words = arena_strdup(&out->decoder->arena, joined);
    char *script = strstr(words, " -c ");
    if (script && process.command_line && !text_equal(process.command_line, joined))
        *(script += strlen(" -c")) = '\0';
    else
        script = NULL;
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        add_text(&out->line, "a0", word);
    if (script)
        add_text(&out->line, "a0", script + 1);
}

/* Where laurel was told to drop the raw form of what it translates. */
static void add_address(struct buffer *line, const struct value *address) {
    struct endpoint server = field_endpoint(value_at(address, "addr"), value_at(address, "port"));
    if (!ip_is_known(server.ip))
        return;
    buffer_printf(line, " saddr=0A00%04X00000000", server.port); /* IPv4 is mapped */
    for (size_t i = 0; i < sizeof server.ip.bytes; i++)
        buffer_printf(line, "%02X", server.ip.bytes[i]);
}

static void write_laurel_record(struct writing *out, const char *type, const struct value *record) {
    begin_line(out, type);
    for (const struct value *field = object_members(record); field; field = field->next) {
        if (text_equal(field->key, "ARGV"))
            add_arguments(&out->line, type, field);
        else if (text_equal(field->key, "SADDR") && !value_at(record, "saddr"))
            add_address(&out->line, field);
        else if (field->type != VALUE_TEXT)
            continue;
        else if (text_equal(field->key, "ARGV_STR") && !value_at(record, "ARGV"))
            add_joined_arguments(out, field->text);
        else
            (holds_text(field->key) ? add_text : add_word)(&out->line, field->key, field->text);
    }
    /* Without its number, the reader would not look for the name. */
    if (value_at(record, "UID") && !value_at(record, "uid"))
        add_word(&out->line, "uid", "0");
    end_line(out);
}

static void write_laurel(struct writing *out, const struct value *event) {
    static const char *const types[] = {"SYSCALL",  "EXECVE",  "CWD",      "PATH",
                                        "SOCKADDR", "OPENAT2", "PROCTITLE"};
    bool any = false;
    for (size_t i = 0; i < COUNT(types); i++)
        VALUE_EACH(record, value_at(event, types[i])) {
            write_laurel_record(out, types[i], record);
            any = true;
        }
    if (!any)
        write_laurel_record(out, "OTHER", NULL);
}

static void write_go_audit(struct writing *out, const struct value *event) {
    VALUE_EACH(message, value_at(event, "messages")) {
        const char *data = TEXT_AT(message, "data");
        begin_line(out, audit_type_named(value_number(value_at(message, "type"), 0)));
        buffer_printf(&out->line, " %s", data ? data : "");
        end_line(out);
    }
}

static bool is_stamp(const char *text) {
    return text && strchr(text, ':') && strchr(text, '.') && !text[strspn(text, "0123456789.:")];
}

bool open_audit_object(struct decoder *decoder, const struct value *record,
                       const struct wrapping *at) {
    struct wrapping inside = layer_inside(at);
    struct writing out = {decoder, &inside, TEXT_AT(record, "NODE"), TEXT_AT(record, "ID"), {0}};
    bool laurel = is_stamp(out.stamp);
    const char *time = laurel ? NULL : TEXT_AT(record, "timestamp"),
               *serial = time ? TEXT_AT(record, "sequence") : NULL;
    if (serial && value_members(value_at(record, "messages")))
        out.stamp = arena_printf(&decoder->arena, "%s:%s", time, serial);
    if (!is_stamp(out.stamp) || !format_is_allowed(decoder, auditd_format.name))
        return false;
    (laurel ? write_laurel : write_go_audit)(&out, record);
    begin_line(&out, "EOE");
    end_line(&out);
    buffer_free(&out.line);
    return true;
}
