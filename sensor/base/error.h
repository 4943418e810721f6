/* An error names the cause and the fix. Only `cli/` prints one. */
#pragma once
#include "parsers/base/base.h"

struct error {
    char text[1024];
};

/* Both return false, so that a failing function can end with `return error_set(...)`. */
bool error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
bool error_at(struct error *error, const char *path, size_t line, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* One line on stderr, made printable. Any thread but a packet thread. Never pass a secret. */
void log_line(const char *format, ...) PRINTF_LIKE(1, 2);
