/* A growing byte string that owns its memory. A zeroed struct is empty. After any append, `data`
 * has a NUL after its last byte. */
#pragma once
#include "parsers/base/cursor.h"

struct buffer {
    char *data;
    size_t size, capacity;
};

void buffer_add(struct buffer *buffer, const void *bytes, size_t size);
void buffer_add_char(struct buffer *buffer, char byte);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_truncate(struct buffer *buffer, size_t size);
void buffer_free(struct buffer *buffer);

/* LEB128 numbers and NUL-ended texts, for the project's own stored formats. */
void buffer_pack_number(struct buffer *buffer, uint64_t value);
void buffer_pack_text(struct buffer *buffer, const char *text); /* keeps NULL apart from "" */
uint64_t cursor_unpack_number(struct cursor *from);
const char *cursor_unpack_text(struct cursor *from); /* points into the cursor's bytes */
