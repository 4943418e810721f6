#include "sensor/endpoint/follow/tail.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "sensor/base/hash.h"

enum { CHUNK_SIZE = 64 * 1024, SAMPLE_SIZE = 1024, SHORTEST_HOLE = 4 };

/* A path may have become a pipe, which must not block us. */
static int open_file(const char *path) {
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

bool file_is_compressed(const char *path) {
    uint8_t magic[INPUT_MAGIC_SIZE] = {0};
    int file = open_file(path);
    if (file < 0)
        return false;
    bool whole = read(file, magic, sizeof magic) == sizeof magic;
    close(file);
    return whole && bytes_are_compressed(cursor_of(magic, sizeof magic));
}

static bool hash_range(int file, uint64_t offset, size_t size, uint64_t *out) {
    uint8_t sample[SAMPLE_SIZE];
    if (pread(file, sample, size, (off_t)offset) != (ssize_t)size)
        return false;
    *out = hash_bytes(0, sample, size);
    return true;
}

static size_t sample_size(const struct file_bookmark *bookmark) {
    return MIN(bookmark->read_to, SAMPLE_SIZE);
}

static bool take_hashes(int file, struct file_bookmark *bookmark) {
    size_t size = sample_size(bookmark);
    return hash_range(file, bookmark->start, size, &bookmark->head_hash) &&
           hash_range(file, bookmark->start + bookmark->read_to - size, size, &bookmark->end_hash);
}

static bool content_fits(int file, const struct file_bookmark *bookmark) {
    struct file_bookmark now = *bookmark;
    return !bookmark->read_to || (take_hashes(file, &now) && now.head_hash == bookmark->head_hash &&
                                  now.end_hash == bookmark->end_hash);
}

/* Only the head is compared, because reaching the end would mean expanding it all. */
static bool compressed_fits(const char *path, const struct file_bookmark *bookmark) {
    struct error ignored;
    struct input *input = input_open(path, &ignored);
    if (!input)
        return false;
    struct cursor head = input_peek(input, sample_size(bookmark));
    bool fits = !bookmark->start && hash_bytes(0, head.at, head.left) == bookmark->head_hash;
    input_close(input);
    return fits;
}

bool file_fits_bookmark(const char *path, const struct file_bookmark *bookmark) {
    if (!bookmark->read_to)
        return false;
    if (file_is_compressed(path))
        return compressed_fits(path, bookmark);
    int file = open_file(path);
    if (file < 0)
        return false;
    bool fits = content_fits(file, bookmark);
    close(file);
    return fits;
}

void file_bookmark_pack(const struct file_bookmark *bookmark, struct buffer *out) {
    const uint64_t fields[] = {bookmark->start,
                               bookmark->read_to,
                               bookmark->position.offset,
                               bookmark->position.line,
                               bookmark->head_hash,
                               bookmark->end_hash,
                               (uint64_t)bookmark->modified};
    for (size_t i = 0; i < COUNT(fields); i++)
        buffer_pack_number(out, fields[i]);
}

struct file_bookmark file_bookmark_unpack(struct cursor *from) {
    struct file_bookmark bookmark;
    bookmark.start = cursor_unpack_number(from);
    bookmark.read_to = cursor_unpack_number(from);
    bookmark.position.offset = cursor_unpack_number(from);
    bookmark.position.line = cursor_unpack_number(from);
    bookmark.head_hash = cursor_unpack_number(from);
    bookmark.end_hash = cursor_unpack_number(from);
    bookmark.modified = (nanos)cursor_unpack_number(from);
    return bookmark;
}

bool tail_has_unread(const struct tail *tail) {
    return !tail->finished && tail->size != tail->bookmark.start + tail->bookmark.read_to;
}

bool tail_was_expanded(const struct tail *tail) {
    return tail->bookmark.end_hash == tail->size;
}

struct feed_reader *tail_output_new_reader(const struct tail_output *output, const char *source) {
    struct feed_source settings = output->settings;
    settings.source = source;
    settings.numbered = true;
    return feed_reader_new(&settings, output->emit, output->context);
}

static enum tail_status fail(const struct tail *tail, const char *cause, struct error *error) {
    error_set(error, "%s: %s", tail->path, cause);
    return TAIL_FAILED;
}

static enum tail_status open_plain(struct tail *tail, const struct tail_output *output,
                                   struct error *error) {
    struct file_bookmark bookmark = tail->bookmark;
    int file = open_file(tail->path);
    if (file < 0)
        return fail(tail, strerror(errno), error);
    uint8_t head[CHUNK_SIZE];
    ssize_t size = pread(file, head, sizeof head, (off_t)bookmark.start);
    bookmark.read_to = bookmark.position.offset;
    if (size < 0 || !content_fits(file, &tail->bookmark) || !take_hashes(file, &bookmark)) {
        int cause = errno;
        close(file);
        return size < 0 ? fail(tail, strerror(cause), error) : TAIL_REWRITTEN;
    }
    tail->file = file;
    tail->bookmark = bookmark;
    tail->reader = tail_output_new_reader(output, tail->source);
    if (bookmark.position.offset)
        feed_reader_resume(tail->reader, cursor_of(head, (size_t)size), bookmark.position);
    return TAIL_DATA;
}

/* A writer without O_APPEND goes on at its old offset after a truncation, behind zero bytes. */
static size_t hole_size(const uint8_t *bytes, size_t size, bool inside_hole) {
    size_t zeros = 0;
    while (zeros < size && !bytes[zeros])
        zeros++;
    return inside_hole || zeros >= SHORTEST_HOLE ? zeros : 0; /* UTF-16 may start with one */
}

static enum tail_status read_plain(struct tail *tail, struct error *error) {
    struct stat status;
    if (fstat(tail->file, &status) != 0)
        return fail(tail, strerror(errno), error);
    struct file_bookmark bookmark = tail->bookmark;
    tail->size = (uint64_t)status.st_size;
    if (!tail_has_unread(tail) && modified_at(&status) == bookmark.modified)
        return TAIL_IDLE;
    uint8_t chunk[CHUNK_SIZE];
    ssize_t got =
        pread(tail->file, chunk, sizeof chunk, (off_t)(bookmark.start + bookmark.read_to));
    if (got < 0)
        return fail(tail, strerror(errno), error);
    size_t hole = bookmark.read_to ? 0 : hole_size(chunk, (size_t)got, bookmark.start > 0);
    bookmark.start += hole;
    bookmark.read_to += (size_t)got - hole;
    bookmark.modified = modified_at(&status);
    /* Checked after the read, so that bytes of new content never continue the old. */
    if (tail->size < tail->bookmark.start || !take_hashes(tail->file, &bookmark) ||
        !content_fits(tail->file, &tail->bookmark))
        return TAIL_REWRITTEN;
    feed_reader_add(tail->reader, chunk + hole, (size_t)got - hole);
    bookmark.position = feed_reader_position(tail->reader);
    tail->bookmark = bookmark;
    return got ? TAIL_DATA : TAIL_IDLE;
}

static enum tail_status open_compressed(struct tail *tail, const struct tail_output *output,
                                        struct error *error) {
    tail->compressed = input_open(tail->path, error);
    if (!tail->compressed)
        return fail(tail, error->text, error);
    struct cursor head = input_peek(tail->compressed, 4 * SAMPLE_SIZE);
    struct file_bookmark *bookmark = &tail->bookmark;
    bookmark->read_to = MAX(bookmark->read_to, MIN(head.left, SAMPLE_SIZE));
    bookmark->head_hash = hash_bytes(0, head.at, MIN(head.left, sample_size(bookmark)));
    tail->expanded = 0;
    tail->reader = tail_output_new_reader(output, tail->source);
    if (bookmark->position.offset)
        feed_reader_resume(tail->reader, head, bookmark->position);
    return TAIL_DATA;
}

static enum tail_status read_compressed(struct tail *tail, struct tail_output *output,
                                        struct error *error) {
    uint8_t chunk[CHUNK_SIZE];
    ssize_t got = input_read(tail->compressed, chunk, sizeof chunk, error);
    if (got <= 0) {
        tail->finished = true;
        tail->bookmark.end_hash = got ? 0 : tail->size;
        tail_close(tail, output, got == 0);
        return got ? fail(tail, error->text, error) : TAIL_IDLE;
    }
    uint64_t resume_at = tail->bookmark.position.offset;
    size_t known = resume_at > tail->expanded ? MIN(resume_at - tail->expanded, (size_t)got) : 0;
    tail->expanded += (size_t)got;
    feed_reader_add(tail->reader, chunk + known, (size_t)got - known);
    tail->bookmark.position = feed_reader_position(tail->reader);
    return TAIL_DATA;
}

enum tail_status tail_read(struct tail *tail, struct tail_output *output, struct error *error) {
    if (!tail->reader) {
        enum tail_status status = file_is_compressed(tail->path)
                                      ? open_compressed(tail, output, error)
                                      : open_plain(tail, output, error);
        if (status != TAIL_DATA)
            return status;
    }
    return tail->compressed ? read_compressed(tail, output, error) : read_plain(tail, error);
}

void tail_idle(struct tail *tail) {
    if (!tail->reader)
        return;
    feed_reader_idle(tail->reader);
    tail->bookmark.position = feed_reader_position(tail->reader);
}

void tail_close(struct tail *tail, struct tail_output *output, bool for_good) {
    if (!tail->reader)
        return;
    if (for_good)
        feed_reader_end(tail->reader);
    else
        feed_reader_idle(tail->reader);
    tail->bookmark.position = feed_reader_position(tail->reader);
    feed_tally_retire(&output->tally, tail->reader);
    tail->reader = NULL;
    if (tail->compressed)
        input_close(tail->compressed);
    else
        close(tail->file);
    tail->compressed = NULL;
}
