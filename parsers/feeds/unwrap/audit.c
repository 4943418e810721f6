/* Linux audit records as syslog, the kernel's log, journald and shippers change them, back into
 * the lines of audit.log. */
#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/feeds/unwrap/layers.h"

const char *audit_type_named(int64_t number) {
    static const char *const names[] = {
        [0] = "SYSCALL", [2] = "PATH", [6] = "SOCKADDR",   [7] = "CWD",
        [9] = "EXECVE",  [20] = "EOE", [27] = "PROCTITLE", [37] = "OPENAT2"};
    number -= 1300; /* AUDIT_SYSCALL */
    return number >= 0 && number < (int64_t)COUNT(names) && names[number] ? names[number] : "OTHER";
}

/* The next "type=NAME msg=audit(", or the kernel's "type=NUMBER audit(". */
static const char *next_type(const char *text) {
    for (; (text = strstr(text, "type=")); text++) {
        const char *after = text + strcspn(text, " ");
        after += strspn(after, " ");
        if (text_starts(after, "msg=audit(") || text_starts(after, "audit("))
            return text;
        text = after - 1;
    }
    return NULL;
}

static const char *with_node(const char *line, const char *type) {
    const char *word = type;
    while (word > line && word[-1] == ' ')
        word--;
    while (word > line && word[-1] != ' ')
        word--;
    return text_starts(word, "node=") ? word : type;
}

const char *audit_record_in(const char *line) {
    const char *type = next_type(line);
    return type ? with_node(line, type) : NULL;
}

void open_audit_line(struct decoder *decoder, const char *text, size_t size,
                     const struct wrapping *at) {
    struct arena *arena = &decoder->arena;
    char *line = arena_text(arena, text, size), *type = strstr(line, "type=");
    const char *rest = type + strcspn(type, " ");
    rest += strspn(rest, " ");
    if (text_starts(rest, "audit("))
        line = arena_printf(arena, "%.*stype=%s msg=%s", (int)(type - line), line,
                            audit_type_named(strtol(type + strlen("type="), NULL, 10)), rest);
    const char *host = decoder->setup.host || text_starts(line, "node=") ? NULL : wrapping_host(at);
    if (host && !strchr(host, ' '))
        line = arena_printf(arena, "node=%s %s", host, line);
    /* rsyslog's spelling of the byte that starts the enriched fields */
    for (char *escape = line; (escape = strstr(escape, "#035")); escape++)
        if (escape[4] >= 'A' && escape[4] <= 'Z' &&
            escape[4 + strspn(escape + 4, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")] == '=')
            memset(escape, ' ', 4);
    if (!decoder->unwrapping.audit)
        decoder->unwrapping.audit = must_alloc(auditd_syntax.state_size);
    auditd_syntax.take(decoder->unwrapping.audit, decoder, line, at->start);
}

void open_audit(struct decoder *decoder, const char *text, const struct wrapping *at) {
    if (!format_is_allowed(decoder, auditd_format.name)) {
        decoder_report(decoder, NULL, at->start, OUTCOME_UNREADABLE,
                       "the record is not in the configured format");
        return;
    }
    /* Wazuh joins an event's lines with spaces. Only a user's own message, which is in single
     * quotes, could hold a heading that is none. */
    while (at->envelope) {
        const char *stamp = strstr(next_type(text), "audit("), *next = next_type(stamp);
        if (!next || memchr(text, '\'', (size_t)(next - text)))
            break;
        next = with_node(stamp, next);
        open_audit_line(decoder, text, (size_t)(next - text), at);
        text = next;
    }
    open_audit_line(decoder, text, strlen(text), at);
}

const char *audit_line_of_journal(struct arena *arena, const struct value *record) {
    int64_t type = value_number(value_at(record, "_AUDIT_TYPE"), 0);
    const char *message = type ? TEXT_AT(record, "MESSAGE") : NULL;
    if (!message)
        return NULL;
    int64_t micros =
        value_number(VALUE_ANY(record, "_SOURCE_REALTIME_TIMESTAMP", "__REALTIME_TIMESTAMP"), 0);
    return arena_printf(arena, "type=%s msg=audit(%jd.%03jd:%jd):%s", audit_type_named(type),
                        (intmax_t)(micros / 1000000), (intmax_t)(micros / 1000 % 1000),
                        (intmax_t)value_number(value_at(record, "_AUDIT_ID"), 0),
                        strchrnul(message, ' '));
}
