#include "sensor/output/sinks/segments.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/base/input/walk.h"

#define FORMAT_NAME "agenttap spool "
#define HEADER FORMAT_NAME "1\n"
enum { HEADER_SIZE = sizeof HEADER - 1, POSITION_SIZE = HEADER_SIZE + 34 };

static const char *file_name(const struct segments *segments, uint64_t start,
                             char out[NAME_MAX + 1]) {
    snprintf(out, NAME_MAX + 1, "%s.%016" PRIx64 ".spool", segments->name, start);
    return out;
}

static int open_file(const struct segments *segments, uint64_t start, int flags) {
    char name[NAME_MAX + 1];
    return openat(segments->folder, file_name(segments, start, name),
                  flags | O_CLOEXEC | O_NOFOLLOW, 0600);
}

static void remove_file(const struct segments *segments, uint64_t start) {
    char name[NAME_MAX + 1];
    unlinkat(segments->folder, file_name(segments, start, name), 0);
}

static void close_file(int *file) {
    if (*file >= 0)
        close(*file);
    *file = -1;
}

static void add_segment(struct segments *segments, uint64_t start, uint64_t end) {
    segments->items =
        must_realloc(segments->items, (segments->count + 1) * sizeof(struct spool_segment));
    segments->items[segments->count++] = (struct spool_segment){start, end};
}

static bool adopt_file(struct segments *segments, const char *name, struct error *error) {
    char expected[NAME_MAX + 1], header[HEADER_SIZE + 1] = {0};
    uint64_t start = strtoull(name + strlen(segments->name) + 1, NULL, 16);
    if (!text_equal(name, file_name(segments, start, expected)))
        return true;
    struct stat status;
    int file = open_file(segments, start, O_RDONLY);
    bool readable = file >= 0 && fstat(file, &status) == 0 && read(file, header, HEADER_SIZE) >= 0;
    int cause = errno;
    close_file(&file);
    if (!readable)
        return error_set(error, "cannot read the spool file %s: %s", name, strerror(cause));
    if (status.st_size <= HEADER_SIZE)
        remove_file(segments, start);
    else if (text_starts(header, FORMAT_NAME) && !text_equal(header, HEADER))
        return error_set(error,
                         "the spool file %s is from a later version of agenttap; let that "
                         "version send it, or move it away",
                         name);
    else
        add_segment(segments, start, start + (uint64_t)status.st_size - HEADER_SIZE);
    return true;
}

static bool adopt_files(struct segments *segments, struct error *error) {
    struct arena arena = {0};
    struct text_list names; /* in the order of their starts, which have a fixed width */
    bool fine = folder_names(segments->folder, ".", arena_printf(&arena, "%s.", segments->name),
                             &arena, &names) ||
                error_set(error, "cannot list the spool folder: %s", strerror(errno));
    for (size_t i = 0; fine && i < names.count; i++)
        fine = adopt_file(segments, names.items[i], error);
    arena_free(&arena);
    for (size_t i = 1; i < segments->count; i++) /* the remains of a write that failed */
        segments->items[i - 1].end = MIN(segments->items[i - 1].end, segments->items[i].start);
    return fine;
}

/* The offset and its complement, so that damage shows. */
static void position_text(uint64_t position, char out[POSITION_SIZE + 1]) {
    snprintf(out, POSITION_SIZE + 1, HEADER "%016" PRIx64 " %016" PRIx64 "\n", position, ~position);
}

static void open_position(struct segments *segments) {
    char name[NAME_MAX + 1];
    snprintf(name, sizeof name, "%s.position", segments->name);
    if (segments->position < 0)
        segments->position =
            openat(segments->folder, name, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
}

static uint64_t saved_position(const struct segments *segments) {
    char text[POSITION_SIZE + 1] = {0}, expected[POSITION_SIZE + 1];
    if (pread(segments->position, text, POSITION_SIZE, 0) != POSITION_SIZE)
        return 0;
    uint64_t position = strtoull(text + HEADER_SIZE, NULL, 16);
    position_text(position, expected);
    return text_equal(text, expected) ? position : 0;
}

bool segments_open(struct segments *segments, int folder, const char *name, uint64_t *position,
                   struct error *error) {
    *segments = (struct segments){folder, must_strdup(name), .newest = -1, .position = -1};
    open_position(segments);
    if (segments->position < 0 && errno != ENOSPC && errno != EDQUOT)
        return error_set(error, "cannot write %s.position in the spool folder: %s", name,
                         strerror(errno));
    *position = saved_position(segments);
    return adopt_files(segments, error);
}

void segments_close(struct segments *segments) {
    close_file(&segments->newest);
    close_file(&segments->position);
    free(segments->items);
    free(segments->name);
}

static bool write_at(int file, struct cursor bytes, uint64_t offset) {
    while (bytes.left) {
        ssize_t written = pwrite(file, bytes.at, bytes.left, (off_t)offset);
        if (written <= 0)
            return false;
        cursor_take(&bytes, (size_t)written);
        offset += (uint64_t)written;
    }
    return true;
}

static bool start_file(struct segments *segments, uint64_t offset, struct cursor lines) {
    if (!segments_sync(segments))
        return false;
    int file = open_file(segments, offset, O_WRONLY | O_CREAT | O_TRUNC);
    if (file < 0 || !write_at(file, cursor_of(HEADER, HEADER_SIZE), 0) ||
        !write_at(file, lines, HEADER_SIZE)) {
        int cause = errno;
        close_file(&file);
        remove_file(segments, offset);
        errno = cause;
        return false;
    }
    fsync(segments->folder);
    close_file(&segments->newest);
    segments->newest = file;
    segments->unsynced = true;
    add_segment(segments, offset, offset + lines.left);
    return true;
}

bool segments_append(struct segments *segments, uint64_t offset, struct cursor lines,
                     uint64_t file_size) {
    struct spool_segment *last =
        segments->newest >= 0 ? &segments->items[segments->count - 1] : NULL;
    if (!last || last->end != offset || last->end - last->start >= file_size)
        return start_file(segments, offset, lines);
    uint64_t size = HEADER_SIZE + last->end - last->start;
    if (!write_at(segments->newest, lines, size)) {
        int cause = errno;
        if (ftruncate(segments->newest, (off_t)size) == 0)
            errno = cause;
        return false;
    }
    last->end += lines.left;
    segments->unsynced = true;
    return true;
}

bool segments_read(const struct segments *segments, uint64_t *offset, struct buffer *out) {
    const struct spool_segment *segment = segments->items;
    size_t left = segments->count;
    for (; left && segment->end <= *offset; left--)
        segment++;
    if (!left)
        return false;
    *offset = MAX(*offset, segment->start);
    size_t size = segment->end - *offset;
    char *bytes = must_alloc(size);
    int file = open_file(segments, segment->start, O_RDONLY);
    if (file < 0 && errno != ENOENT) { /* such as too many open files: try again later */
        free(bytes);
        return true;
    }
    if (pread(file, bytes, size, (off_t)(HEADER_SIZE + *offset - segment->start)) != (ssize_t)size)
        bytes[size - 1] = '\n';
    close_file(&file);
    buffer_add(out, bytes, size);
    free(bytes);
    return true;
}

bool segments_sync(struct segments *segments) {
    if (segments->unsynced && segments->newest >= 0 && fdatasync(segments->newest) != 0)
        return false;
    segments->unsynced = false;
    return true;
}

void segments_release(struct segments *segments, uint64_t position) {
    /* The open file stays for the next line: on a full disk, a new one could not be made. */
    size_t kept = segments->newest >= 0 && segments->items[segments->count - 1].end >= position;
    size_t gone = 0;
    for (; gone + kept < segments->count && segments->items[gone].end <= position; gone++)
        remove_file(segments, segments->items[gone].start);
    segments->count -= gone;
    if (gone)
        memmove(segments->items, segments->items + gone,
                segments->count * sizeof(struct spool_segment));
    if (!segments->count)
        close_file(&segments->newest);

    /* Not synced, and allowed to fail: an old position only repeats records. */
    char text[POSITION_SIZE + 1];
    position_text(position, text);
    open_position(segments);
    write_at(segments->position, cursor_of(text, POSITION_SIZE), 0);
}
