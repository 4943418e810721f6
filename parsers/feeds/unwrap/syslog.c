#include "parsers/feeds/unwrap/layers.h"

#define DIGITS "0123456789"

static const char *next_word(const char *text) {
    text += strcspn(text, " ");
    return text + strspn(text, " ");
}

/* Past "<13>", and the length that RFC 6587 puts before it. */
static const char *skip_priority(const char *line) {
    const char *at = line + strspn(line, DIGITS);
    at = at > line && text_starts(at, " <") ? at + 1 : line;
    size_t digits = *at == '<' ? strspn(at + 1, DIGITS) : 0;
    return digits && at[digits + 1] == '>' ? at + digits + 2 : line;
}

/* Past "Oct  5 09:00:00" or "2026-10-05T09:00:00Z", or NULL. */
static const char *skip_time(const char *at) {
    if (strspn(at, DIGITS) == 4 && strnlen(at, 19) == 19 && at[4] == '-' && at[10] == 'T' &&
        at[strcspn(at, " \t")] == ' ')
        return next_word(at);
    if (*at < 'A' || *at > 'Z' || strcspn(at, " ") != 3 || !strspn(at = next_word(at), DIGITS))
        return NULL;
    at = next_word(at);
    if (strspn(at, DIGITS) == 4) /* some put a year there */
        at = next_word(at);
    return strspn(at, DIGITS) == 2 && at[2] == ':' ? next_word(at) : NULL;
}

/* RFC 5424 section 6.3. */
static const char *skip_structured_data(const char *at) {
    if (*at != '[')
        return *at == '-' ? next_word(at) : at;
    for (bool quoted = false; *at; at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at == '"')
            quoted = !quoted;
        else if (*at == ']' && !quoted && at[1] != '[')
            return at + 1;
    }
    return at;
}

static bool is_tag(const char *word) {
    size_t size = strcspn(word, " ={<\"");
    return size > 1 && word[size - 1] == ':';
}

const char *syslog_message(struct arena *arena, const char *line, const char **host) {
    const char *at = skip_priority(line);
    bool structured = at != line && text_starts(at, "1 ");
    bool names_month = *at >= 'A';
    if (!(at = structured ? next_word(at + 2) : skip_time(at)))
        return NULL;
    *host = NULL;
    if (is_tag(at))
        return next_word(at);
    size_t size = strcspn(at, " ={<\"");
    const char *rest = next_word(at);
    /* Without a tag, a line that starts with an ISO time could be any program's. */
    if (!size || at[size] != ' ' || !(structured || names_month || is_tag(rest)))
        return NULL;
    *host = arena_text(arena, at, size);
    if (structured)
        return skip_structured_data(next_word(next_word(next_word(rest))));
    return is_tag(rest) ? next_word(rest) : rest;
}

const char *syslog_unescape(struct arena *arena, const char *text) {
    if (!strstr(text, "#0"))
        return text;
    char *plain = arena_strdup(arena, text), *to = plain;
    for (const char *at = text; *at; to++) {
        bool escape = at[0] == '#' && at[1] == '0' && at[2] >= '0' && at[2] <= '3' &&
                      at[3] >= '0' && at[3] <= '7' && (at == text || at[-1] != '&');
        int byte = escape ? (at[2] - '0') * 8 + (at[3] - '0') : 0;
        *to = (char)(byte ? byte : *at);
        at += byte ? 4 : 1;
    }
    *to = '\0';
    return plain;
}
