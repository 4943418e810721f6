#pragma once
#include <errno.h>
#include <unistd.h>

#include "parsers/base/cursor.h"

/* Goes on after a short or interrupted write. On failure, errno has the cause. */
MUST_USE static inline bool write_all(int file, struct cursor bytes) {
    while (bytes.left) {
        ssize_t written = write(file, bytes.at, bytes.left);
        if (written < 0 && errno != EINTR)
            return false;
        cursor_take(&bytes, (size_t)MAX(written, 0));
    }
    return true;
}
