#include "parsers/feeds/syntax/encoding.h"

#include <openssl/evp.h>

#include <string.h>

#include "parsers/base/text.h"

enum { REPLACEMENT = 0xfffd };

struct encoding encoding_detect(struct cursor *head) {
    static const struct {
        const char *bytes;
        size_t size;
        struct encoding encoding;
    } marks[] = {
        {"\xef\xbb\xbf", 3, {.width = 1}},
        {"\xff\xfe\0\0", 4, {.width = 4}},
        {"\0\0\xfe\xff", 4, {.width = 4, .big_endian = true}},
        {"\xff\xfe", 2, {.width = 2}},
        {"\xfe\xff", 2, {.width = 2, .big_endian = true}},
    };
    for (size_t i = 0; i < COUNT(marks); i++) {
        if (head->left >= marks[i].size && memcmp(head->at, marks[i].bytes, marks[i].size) == 0) {
            cursor_take(head, marks[i].size);
            return marks[i].encoding;
        }
    }
    const uint8_t *at = head->at;
    if (head->left >= 4 && !at[0] == !at[2] && !at[1] == !at[3] && !at[0] != !at[1])
        return (struct encoding){.width = 2, .big_endian = !at[0]};
    return (struct encoding){.width = 1};
}

size_t utf8_mark_size(const char *text) {
    return text_starts(text, "\xef\xbb\xbf") ? 3 : 0;
}

size_t utf8_encode(uint32_t code, char *out) {
    static const uint8_t leads[] = {0, 0, 0xc0, 0xe0, 0xf0};
    if (code > 0x10ffff || is_high_surrogate(code) || is_low_surrogate(code))
        code = REPLACEMENT;
    size_t size = 1U + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (size_t i = size - 1; i > 0; i--, code >>= 6)
        out[i] = (char)(0x80 | (code & 0x3f));
    out[0] = (char)(leads[size] | code);
    return size;
}

static void add_code(struct buffer *out, uint32_t code) {
    char bytes[4];
    buffer_add(out, bytes, utf8_encode(code, bytes));
}

void encoding_take_line(struct encoding *encoding, struct cursor *from, struct buffer *out) {
    while (from->left) {
        unsigned place = encoding->unit_size++;
        unsigned shift = 8 * (encoding->big_endian ? encoding->width - 1U - place : place);
        encoding->unit |= cursor_uint(from, 1) << shift;
        if (encoding->unit_size < encoding->width)
            continue;
        uint32_t code = encoding->unit, high = encoding->high_surrogate;
        encoding->unit = encoding->high_surrogate = encoding->unit_size = 0;
        if (high && is_low_surrogate(code))
            code = join_surrogates(high, code);
        else if (high)
            add_code(out, REPLACEMENT);
        if (is_high_surrogate(code))
            encoding->high_surrogate = code;
        else
            add_code(out, code);
        if (code == '\n')
            return;
    }
}

static bool is_utf8(const char *text, size_t size) {
    for (size_t at = 0, step; at < size; at += step) {
        step = (uint8_t)text[at] < 0x80 ? 1 : utf8_sequence(text + at, size - at);
        if (!step)
            return false;
    }
    return true;
}

void buffer_add_legacy_text(struct buffer *out, const char *text, size_t size) {
    /* Bytes 0x80 to 0x9f; the others are their own code points. */
    static const uint16_t differing[] = {
        0x20ac, 0xfffd, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
        0x2039, 0x0152, 0xfffd, 0x017d, 0xfffd, 0xfffd, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0xfffd, 0x017e, 0x0178};
    if (is_utf8(text, size)) {
        buffer_add(out, text, size);
        return;
    }
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = (uint8_t)text[i];
        add_code(out, byte >= 0x80 && byte < 0xa0 ? differing[byte - 0x80] : byte);
    }
}

char *hex_decode(struct arena *arena, const char *text, size_t *size) {
    char *bytes = arena_alloc(arena, strlen(text) / 2 + 1), *to = bytes;
    for (int byte; (byte = hex_byte(text)) >= 0; text += 2)
        *to++ = (char)byte;
    if (size)
        *size = (size_t)(to - bytes);
    return *text ? NULL : bytes;
}

char *base64_decode(struct arena *arena, const char *text) {
    size_t size = strlen(text);
    char *bytes = arena_alloc(arena, size + 1); /* zeroed, which ends the text */
    return size <= INT32_MAX &&
                   EVP_DecodeBlock((uint8_t *)bytes, (const uint8_t *)text, (int)size) >= 0
               ? bytes
               : NULL;
}

char *percent_decode(struct arena *arena, const char *text) {
    char *bytes = arena_alloc(arena, strlen(text) + 1);
    for (char *to = bytes; *text; to++) {
        int byte = *text == '%' ? hex_byte(text + 1) : -1;
        *to = (char)(byte > 0 ? byte : *text);
        text += byte > 0 ? 3 : 1;
    }
    return bytes;
}
