/* Helpers for parsers that are handed a message whose end may not have come yet. */
#pragma once
#include <string.h>

#include "parsers/base/ascii.h"
#include "parsers/base/cursor.h"

/* Takes `size` bytes, or as many as there are. */
static inline struct cursor prefix_take(struct cursor *from, size_t size) {
    return cursor_take(from, MIN(size, from->left));
}

/* Advances past `expected` if the stream starts with all of it. */
static inline enum parse_status prefix_expect(struct cursor *stream, const char *expected,
                                              size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (i == stream->left)
            return PARSE_NEED_MORE;
        if (stream->at[i] != (uint8_t)expected[i])
            return PARSE_OTHER;
    }
    cursor_take(stream, size);
    return PARSE_OK;
}

/* Takes what comes before `end`, and drops `end`. False, taking nothing, if there is no `end`. */
static inline bool prefix_take_until(struct cursor *from, uint8_t end, struct cursor *out) {
    const uint8_t *found = from->left ? memchr(from->at, end, from->left) : NULL;
    if (!found)
        return false;
    *out = cursor_take(from, (size_t)(found - from->at));
    cursor_take(from, 1);
    return true;
}

/* The same for a line that ends in LF or CR LF. */
static inline bool prefix_take_line(struct cursor *from, struct cursor *line) {
    if (!prefix_take_until(from, '\n', line))
        return false;
    if (line->left && line->at[line->left - 1] == '\r')
        line->left--;
    return true;
}

/* Whether `bytes` spell the first `size` bytes of `word`, in any letter case. */
static inline bool spells_part(struct cursor bytes, const char *word, size_t size) {
    if (bytes.left != size)
        return false;
    for (size_t i = 0; i < bytes.left; i++) {
        uint8_t difference = bytes.at[i] ^ (uint8_t)word[i];
        if (difference && !(difference == 0x20 && is_letter(bytes.at[i])))
            return false;
    }
    return true;
}

static inline bool spells(struct cursor bytes, const char *word) {
    return spells_part(bytes, word, strlen(word));
}

/* False unless `digits` are 1 to 18 decimal digits and nothing else. */
static inline bool read_decimal(struct cursor digits, uint64_t *out) {
    *out = 0;
    if (digits.left == 0 || digits.left > 18)
        return false;
    for (size_t i = 0; i < digits.left; i++) {
        if (!is_digit(digits.at[i]))
            return false;
        *out = *out * 10 + (digits.at[i] - (uint8_t)'0');
    }
    return true;
}
