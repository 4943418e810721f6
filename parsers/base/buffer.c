#include "parsers/base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "parsers/base/memory.h"

enum { LONGEST_NUMBER = 10 };

static inline char *extend(struct buffer *buffer, size_t size) {
    if (buffer->capacity - buffer->size <= size) {
        buffer->capacity = MAX(2 * buffer->capacity, buffer->size + size + 64);
        buffer->data = must_realloc(buffer->data, buffer->capacity);
    }
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
    return buffer->data + buffer->size - size;
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t size) {
    char *room = extend(buffer, size);
    if (size)
        memcpy(room, bytes, size);
}

void buffer_add_char(struct buffer *buffer, char byte) {
    *extend(buffer, 1) = byte;
}

void buffer_add_text(struct buffer *buffer, const char *text) {
    buffer_add(buffer, text, strlen(text));
}

void buffer_printf(struct buffer *buffer, const char *format, ...) {
    va_list args;
    va_start(args, format);
    int length = vsnprintf(NULL, 0, format, args);
    va_end(args);
    size_t size = (size_t)MAX(length, 0);
    char *room = extend(buffer, size);
    va_start(args, format);
    vsnprintf(room, size + 1, format, args);
    va_end(args);
}

void buffer_truncate(struct buffer *buffer, size_t size) {
    if (size < buffer->size) {
        buffer->size = size;
        buffer->data[size] = '\0';
    }
}

void buffer_free(struct buffer *buffer) {
    free(buffer->data);
    *buffer = (struct buffer){0};
}

void buffer_pack_number(struct buffer *buffer, uint64_t value) {
    char *at = extend(buffer, (size_t)(63 - __builtin_clzll(value | 1)) / 7 + 1);
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at = (char)value;
}

void buffer_pack_text(struct buffer *buffer, const char *text) {
    size_t size = text ? strlen(text) + 1 : 0;
    buffer_pack_number(buffer, size);
    buffer_add(buffer, text, size);
}

uint64_t cursor_unpack_number(struct cursor *from) {
    uint64_t value = 0;
    for (size_t i = 0; i < MIN(from->left, LONGEST_NUMBER) && !from->overrun; i++) {
        uint64_t byte = from->at[i];
        value |= (byte & 0x7f) << 7 * i;
        if (byte < 0x80) {
            cursor_take(from, i + 1);
            return value;
        }
    }
    from->left = 0;
    from->overrun = true;
    return 0;
}

const char *cursor_unpack_text(struct cursor *from) {
    struct cursor text = cursor_take(from, cursor_unpack_number(from));
    if (text.left && text.at[text.left - 1] != '\0')
        from->overrun = true;
    return text.left && !from->overrun ? (const char *)text.at : NULL;
}
