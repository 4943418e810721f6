/* Small string helpers. Letter case means ASCII case. */
#pragma once
#include "parsers/base/buffer.h"
#include "parsers/base/text_list.h"

static inline char ascii_lower(char byte) {
    return byte >= 'A' && byte <= 'Z' ? (char)(byte + ('a' - 'A')) : byte;
}

bool text_equal(const char *a, const char *b); /* NULL equals only NULL */
int text_order(const char *a, const char *b);  /* NULL sorts first */
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);
char *text_lower(char *text);            /* in place */
const char *path_base(const char *path); /* after the last / or \ */
/* `*` stands for any run of bytes and `?` for one; letter case is ignored. */
bool text_glob(const char *pattern, const char *text);
/* The length of the valid UTF-8 sequence that starts `text`, or 0. */
size_t utf8_sequence(const char *text, size_t left);
/* Appends `text` as valid UTF-8: each bad byte becomes U+FFFD. */
void buffer_add_utf8(struct buffer *out, const char *text, size_t length);
/* Appends `text` so that a terminal shows it on one line and obeys none of it: control bytes,
 * direction overrides and bad UTF-8 become \xNN. */
void buffer_add_printable(struct buffer *out, const char *text);
