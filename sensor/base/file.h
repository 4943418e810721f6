/* Whole files, read and written at once. sensor/base/input reads them as streams. */
#pragma once
#include "parsers/base/arena.h"
#include "parsers/base/buffer.h"
#include "sensor/base/error.h"

/* Both go on after a short or interrupted call. On failure, errno has the cause. Reading stops at
 * the file's end, or once `out` holds more than `most` bytes. */
MUST_USE bool write_all(int file, struct cursor bytes);
MUST_USE bool read_all(int file, size_t most, struct buffer *out);
/* The whole file, with a NUL after it. NULL with `error` set if it is unreadable or too large. */
char *file_read_whole(const char *path, size_t max_size, struct arena *arena, size_t *size,
                      struct error *error);
