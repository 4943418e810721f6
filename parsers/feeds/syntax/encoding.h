/* The encodings that feeds are saved in, turned into UTF-8. */
#pragma once
#include "parsers/base/arena.h"
#include "parsers/base/ascii.h"
#include "parsers/base/buffer.h"

enum { ENCODING_MARK_SIZE = 4 };

struct encoding {
    uint8_t width; /* of a code unit: 1, 2 or 4 bytes */
    bool big_endian;
    uint8_t unit_size; /* how much of `unit` has come */
    uint32_t unit, high_surrogate;
};

/* By the byte-order mark or, for UTF-16 without one, the zero bytes. Takes the mark off `head`. */
struct encoding encoding_detect(struct cursor *head);
size_t utf8_mark_size(const char *text); /* of the byte-order mark that starts `text`, or 0 */
/* For widths over 1. Appends what `from` holds, and stops after a line break. */
void encoding_take_line(struct encoding *encoding, struct cursor *from, struct buffer *out);
/* Appends text that is UTF-8 if it is valid as such, and Windows-1252 otherwise. */
void buffer_add_legacy_text(struct buffer *out, const char *text, size_t size);

/* Writes up to four bytes and returns how many. What is no character becomes U+FFFD. */
size_t utf8_encode(uint32_t code, char *out);

static inline bool is_high_surrogate(uint32_t code) {
    return code >= 0xd800 && code < 0xdc00;
}

static inline bool is_low_surrogate(uint32_t code) {
    return code >= 0xdc00 && code < 0xe000;
}

static inline uint32_t join_surrogates(uint32_t high, uint32_t low) {
    return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

/* The bytes that `text` spells in hex, then a NUL; or NULL. `size` may be NULL. */
char *hex_decode(struct arena *arena, const char *text, size_t *size);
/* The text that base64 spells, or NULL if `text` is no base64. */
char *base64_decode(struct arena *arena, const char *text);
/* Undoes each %NN but %00. */
char *percent_decode(struct arena *arena, const char *text);
