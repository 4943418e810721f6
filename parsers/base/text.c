#include "parsers/base/text.h"

#include <string.h>

bool text_equal(const char *a, const char *b) {
    return text_order(a, b) == 0;
}

int text_order(const char *a, const char *b) {
    return a && b ? strcmp(a, b) : ORDER(a != NULL, b != NULL);
}

bool text_starts(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends(const char *text, const char *suffix) {
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && memcmp(text + length - tail, suffix, tail) == 0;
}

char *text_lower(char *text) {
    for (char *at = text; *at; at++)
        *at = ascii_lower(*at);
    return text;
}

const char *path_base(const char *path) {
    const char *base = path;
    for (; *path; path++)
        if (*path == '/' || *path == '\\')
            base = path + 1;
    return base;
}

bool text_glob(const char *pattern, const char *text) {
    const char *after_star = NULL, *retry = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (*pattern == '?' || ascii_lower(*pattern) == ascii_lower(*text)) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

size_t utf8_sequence(const char *text, size_t left) { /* RFC 3629 section 4 */
    const uint8_t *at = (const uint8_t *)text;
    if (left == 0 || at[0] < 0x80)
        return left ? 1 : 0;
    size_t length = at[0] >= 0xf0 ? 4 : at[0] >= 0xe0 ? 3 : 2;
    if (at[0] < 0xc2 || at[0] > 0xf4 || length > left)
        return 0;
    int low = at[0] == 0xe0 ? 0xa0 : at[0] == 0xf0 ? 0x90 : 0x80;
    int high = at[0] == 0xed ? 0x9f : at[0] == 0xf4 ? 0x8f : 0xbf;
    if (at[1] < low || at[1] > high)
        return 0;
    for (size_t i = 2; i < length; i++)
        if ((at[i] & 0xc0) != 0x80)
            return 0;
    return length;
}

void buffer_add_utf8(struct buffer *out, const char *text, size_t length) {
    size_t clean = 0;
    for (size_t at = 0; at < length;) {
        size_t size = utf8_sequence(text + at, length - at);
        if (size == 0) {
            buffer_add(out, text + clean, at - clean);
            buffer_add_text(out, "\xef\xbf\xbd");
            clean = at + 1;
        }
        at += MAX(size, 1);
    }
    buffer_add(out, text + clean, length - clean);
}

static bool steers_terminal(const uint8_t *at, size_t size) {
    if (size == 1)
        return at[0] < 0x20 || at[0] == 0x7f;
    if (size == 2)
        return at[0] == 0xc2 && at[1] < 0xa0;
    /* U+2028 to U+202E and U+2066 to U+2069: line separators and direction overrides. */
    return size == 3 && at[0] == 0xe2 &&
           ((at[1] == 0x80 && at[2] >= 0xa8 && at[2] <= 0xae) ||
            (at[1] == 0x81 && at[2] >= 0xa6 && at[2] <= 0xa9));
}

void buffer_add_printable(struct buffer *out, const char *text) {
    buffer_add(out, "", 0);
    for (size_t left = strlen(text); left;) {
        size_t size = utf8_sequence(text, left);
        if (size == 0 || steers_terminal((const uint8_t *)text, size)) {
            buffer_printf(out, "\\x%02x", (uint8_t)*text);
            size = 1;
        } else {
            buffer_add(out, text, size);
        }
        text += size;
        left -= size;
    }
}
