/* Each line is "CHECKSUM QUEUED JSON", so that damage costs one record and jq can read the rest. */
#include "sensor/output/sinks/spool.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "parsers/base/memory.h"
#include "sensor/base/hash.h"
#include "sensor/output/sinks/segments.h"

enum {
    FIELD_SIZE = 17, /* 16 hex digits and a space */
    LINE_OVERHEAD = 2 * FIELD_SIZE + 1,
    FILE_SIZE_MAX = 1 << 20,
    PEEK_SIZE = 1 << 20,
    FILES_MIN = 8, /* so that one drop costs an eighth of the spool at most */
    FULL_DISK_MEMORY = 16 << 20,
};

/* Offsets: head <= end. The files hold what lies before `written`, and `tail` what lies from
 * `tail_start`, which is at or before `written`. */
struct spool {
    bool on_disk;
    struct segments files;
    struct buffer tail;
    uint64_t head, tail_start, written, end;
    uint64_t limit, waiting, dropped;
};

static size_t line_size(struct cursor bytes) {
    const uint8_t *end = bytes.left ? memchr(bytes.at, '\n', bytes.left) : NULL;
    return end ? (size_t)(end - bytes.at) + 1 : bytes.left;
}

static uint64_t count_lines(struct cursor bytes) {
    uint64_t count = 0;
    for (; bytes.left; count++)
        cursor_take(&bytes, line_size(bytes));
    return count;
}

/* Counts the lines from `*offset` to the end of their file, and moves there. */
static uint64_t skip_file(const struct spool *spool, uint64_t *offset) {
    struct buffer bytes = {0};
    segments_read(&spool->files, offset, &bytes);
    uint64_t count = count_lines(cursor_of(bytes.data, bytes.size));
    *offset += bytes.size;
    buffer_free(&bytes);
    return count;
}

static struct cursor tail_from(const struct spool *spool, uint64_t offset) {
    struct cursor tail = cursor_of(spool->tail.data, spool->tail.size);
    cursor_take(&tail, offset - spool->tail_start);
    return tail;
}

void spool_stem(const char *name, char out[SPOOL_STEM_SIZE]) {
    size_t length = 0;
    bool changed = false;
    for (; name[length] && length < SPOOL_STEM_SIZE / 2; length++) {
        out[length] =
            isalnum((unsigned char)name[length]) || name[length] == '-' ? name[length] : '_';
        changed = changed || out[length] != name[length];
    }
    out[length] = '\0';
    if (changed || name[length])
        snprintf(out + length, SPOOL_STEM_SIZE - length, "-%016" PRIx64, hash_text(0, name));
}

struct spool *spool_open(int folder, const char *name, uint64_t limit, struct error *error) {
    struct spool *spool = must_alloc(sizeof *spool);
    spool->limit = limit;
    spool->on_disk = folder >= 0;
    if (!spool->on_disk)
        return spool;
    if (!segments_open(&spool->files, folder, name, &spool->head, error)) {
        spool_close(spool);
        return NULL;
    }
    spool->end = spool->head;
    for (uint64_t count; (count = skip_file(spool, &spool->end));)
        spool->waiting += count;
    spool->tail_start = spool->written = spool->end;
    spool_release(spool);
    return spool;
}

void spool_close(struct spool *spool) {
    if (!spool)
        return;
    if (spool->on_disk)
        segments_close(&spool->files);
    buffer_free(&spool->tail);
    free(spool);
}

void spool_set_limit(struct spool *spool, uint64_t limit) {
    spool->limit = limit;
}

void spool_release(struct spool *spool) {
    spool->written = MAX(spool->written, spool->head);
    struct cursor needed = tail_from(spool, spool->written);
    if (needed.left <= spool->tail.size / 2) {
        struct buffer rest = {0};
        if (needed.left)
            buffer_add(&rest, needed.at, needed.left);
        buffer_free(&spool->tail);
        spool->tail = rest;
        spool->tail_start = spool->written;
    }
    if (spool->on_disk)
        segments_release(&spool->files, spool->head);
}

static uint64_t file_size(const struct spool *spool) {
    return MIN(spool->limit / FILES_MIN, FILE_SIZE_MAX);
}

static bool write_tail(struct spool *spool) {
    if (!spool->on_disk)
        return true;
    spool->written = MAX(spool->written, spool->head);
    while (spool->written < spool->end) {
        struct cursor line = tail_from(spool, spool->written);
        line.left = line_size(line);
        if (!segments_append(&spool->files, spool->written, line, file_size(spool)))
            return false;
        spool->written += line.left;
    }
    buffer_truncate(&spool->tail, 0);
    spool->tail_start = spool->written;
    return true;
}

bool spool_has_room(const struct spool *spool, size_t size) {
    /* A file takes up its space until its last record has gone. */
    uint64_t first =
        spool->files.count ? MIN(spool->files.items[0].start, spool->head) : spool->head;
    return !spool->waiting || spool->end - first + size + LINE_OVERHEAD <= spool->limit;
}

static bool drop_oldest(struct spool *spool) {
    uint64_t count = 1;
    if (spool->head < spool->written)
        count = skip_file(spool, &spool->head);
    else
        spool->head += line_size(tail_from(spool, spool->head));
    count = MIN(count, spool->waiting);
    spool->waiting -= count;
    spool->dropped += count;
    spool_release(spool);
    return count > 0;
}

bool spool_add(struct spool *spool, struct cursor json, nanos now) {
    while (!spool_has_room(spool, json.left) && drop_oldest(spool))
        continue;
    if (!write_tail(spool) && spool->end - spool->written + json.left > FULL_DISK_MEMORY)
        return false;
    uint64_t checksum = hash_bytes((uint64_t)now, json.at, json.left);
    buffer_printf(&spool->tail, "%016" PRIx64 " %016" PRIx64 " ", checksum, (uint64_t)now);
    buffer_add(&spool->tail, json.at, json.left);
    buffer_add_char(&spool->tail, '\n');
    spool->end += json.left + LINE_OVERHEAD;
    spool->waiting++;
    write_tail(spool);
    return true;
}

bool spool_sync(struct spool *spool) {
    return !spool->on_disk || (write_tail(spool) && segments_sync(&spool->files));
}

static uint64_t take_field(struct cursor *line) {
    char digits[FIELD_SIZE + 1] = {0};
    struct cursor field = cursor_take(line, FIELD_SIZE);
    if (!field.overrun)
        memcpy(digits, field.at, FIELD_SIZE);
    return strtoull(digits, NULL, 16);
}

static struct spool_entry entry_of(struct cursor line, uint64_t end) {
    uint64_t checksum = take_field(&line), queued = take_field(&line);
    if (line.left < 2 || hash_bytes(queued, line.at, line.left - 1) != checksum)
        return (struct spool_entry){.end = end};
    return (struct spool_entry){cursor_take(&line, line.left - 1), (nanos)queued, end};
}

static void copy_tail(const struct spool *spool, struct buffer *bytes, size_t most) {
    struct cursor tail = tail_from(spool, spool->head);
    for (size_t count = 0; tail.left && count < most && bytes->size < PEEK_SIZE; count++) {
        struct cursor line = cursor_take(&tail, line_size(tail));
        buffer_add(bytes, line.at, line.left);
    }
}

size_t spool_peek(const struct spool *spool, struct buffer *bytes, struct spool_entry *out,
                  size_t most) {
    uint64_t offset = spool->head;
    buffer_truncate(bytes, 0);
    if (offset < spool->written)
        segments_read(&spool->files, &offset, bytes);
    else
        copy_tail(spool, bytes, most);
    struct cursor lines = cursor_of(bytes->data, bytes->size);
    size_t count = 0;
    for (; lines.left && count < most; count++) {
        struct cursor line = cursor_take(&lines, line_size(lines));
        offset += line.left;
        out[count] = entry_of(line, offset);
    }
    return count;
}

bool spool_remove(struct spool *spool, uint64_t end) {
    if (end <= spool->head)
        return false;
    spool->head = end;
    /* Files that were damaged or deleted since they were counted hold another number of lines. */
    spool->waiting = end == spool->end ? 0 : MAX(spool->waiting - 1, 1);
    return true;
}

uint64_t spool_waiting(const struct spool *spool) {
    return spool->waiting;
}

uint64_t spool_dropped(const struct spool *spool) {
    return spool->dropped;
}
