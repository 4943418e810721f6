#include "sensor/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool write_all(int file, struct cursor bytes) {
    while (bytes.left) {
        ssize_t written = write(file, bytes.at, bytes.left);
        if (written < 0 && errno != EINTR)
            return false;
        cursor_take(&bytes, (size_t)MAX(written, 0));
    }
    return true;
}

bool read_all(int file, size_t most, struct buffer *out) {
    char chunk[1 << 16];
    for (ssize_t got; out->size <= most && (got = read(file, chunk, sizeof chunk)) != 0;) {
        if (got < 0 && errno != EINTR)
            return false;
        buffer_add(out, chunk, (size_t)MAX(got, 0));
    }
    return true;
}

char *file_read_whole(const char *path, size_t max_size, struct arena *arena, size_t *size,
                      struct error *error) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    struct buffer bytes = {0};
    char *text = NULL;
    if (file < 0 || !read_all(file, max_size, &bytes))
        error_set(error, "cannot read %s: %s", path, strerror(errno));
    else if (bytes.size > max_size)
        error_set(error, "%s is larger than %zu KiB; is it the right file?", path, max_size >> 10);
    else
        text = arena_text(arena, bytes.data ?: "", bytes.size);
    *size = bytes.size;
    buffer_free(&bytes);
    if (file >= 0)
        close(file);
    return text;
}
