/* Classes of bytes, whatever the locale. Each takes a char or a uint8_t. */
#pragma once

#include "parsers/base/base.h"

static inline bool is_digit(int byte) {
    return byte >= '0' && byte <= '9';
}

static inline bool is_letter(int byte) {
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

static inline int hex_digit(int byte) { /* -1 if it is none */
    if (is_digit(byte))
        return byte - '0';
    int lower = byte | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

/* The byte that two hex digits spell, or -1. Reads no further than a NUL. */
static inline int hex_byte(const char *text) {
    int high = hex_digit(text[0]), low = high < 0 ? -1 : hex_digit(text[1]);
    return low < 0 ? -1 : high << 4 | low;
}
