#include "sensor/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "parsers/base/text.h"

bool error_set(struct error *error, const char *format, ...) {
    struct error fresh; /* an argument may be the old text */
    va_list args;
    va_start(args, format);
    vsnprintf(fresh.text, sizeof fresh.text, format, args);
    va_end(args);
    *error = fresh;
    return false;
}

bool error_at(struct error *error, const char *path, size_t line, const char *format, ...) {
    char cause[sizeof error->text];
    va_list args;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    return error_set(error, "%s:%zu: %s", path, line, cause);
}

void log_line(const char *format, ...) {
    char text[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    struct buffer line = {0};
    buffer_add_printable(&line, text);
    /* On a terminal, first erase any progress bar. */
    fprintf(stderr, "%sagenttap: %s\n", isatty(STDERR_FILENO) ? "\r\033[K" : "", line.data);
    buffer_free(&line);
}
