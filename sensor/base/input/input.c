#include "sensor/base/input/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "parsers/base/memory.h"

enum { PEEK_MAX = 4096, STORED_SIZE = 64 * 1024, GZIP_ONLY = 16 + MAX_WBITS };

struct input {
    int fd;
    uint64_t position;
    bool ended, failed;
    struct error failure; /* waits until everything before it has been read */

    uint8_t peeked[PEEK_MAX];
    size_t peeked_at, peeked_end;

    /* Turns some of `stored` into `into`, and returns how much that gave. NULL for a plain file. */
    size_t (*expand)(struct input *input, void *into, size_t size);
    uint8_t *stored;
    size_t stored_at, stored_end;
    bool inside_frame;
    z_stream *gzip;
    ZSTD_DStream *zstd;
};

static size_t fail(struct input *input, const char *what, const char *cause) {
    input->failed = true;
    error_set(&input->failure, "%s: %s", what, cause);
    return 0;
}

/* Thousands of small files may be in use at once, so each lets go of its descriptor early. */
static void close_if_read(struct input *input) {
    struct stat status;
    if (fstat(input->fd, &status) == 0 && S_ISREG(status.st_mode) &&
        (uint64_t)status.st_size == input->position) {
        close(input->fd);
        input->fd = -1;
    }
}

static size_t read_stored(struct input *input, void *into, size_t size) {
    while (!input->ended) {
        ssize_t got = input->fd < 0 ? 0 : read(input->fd, into, size);
        if (got > 0) {
            input->position += (size_t)got;
            if ((size_t)got < size)
                close_if_read(input);
            return (size_t)got;
        }
        if (got == 0)
            input->ended = true;
        else if (errno != EINTR)
            return fail(input, "cannot read", strerror(errno));
    }
    return 0;
}

static size_t expand_gzip(struct input *input, void *into, size_t size) {
    while (!input->inside_frame && input->stored_at < input->stored_end &&
           input->stored[input->stored_at] == 0)
        input->stored_at++; /* padding after a member */
    if (!input->inside_frame && input->stored_at == input->stored_end)
        return 0;
    z_stream *stream = input->gzip;
    stream->next_in = input->stored + input->stored_at;
    stream->avail_in = (uInt)(input->stored_end - input->stored_at);
    stream->next_out = into;
    stream->avail_out = (uInt)MIN(size, INT32_MAX);
    int status = inflate(stream, Z_NO_FLUSH);
    size_t made = (size_t)(stream->next_out - (Bytef *)into);
    input->stored_at = input->stored_end - stream->avail_in;
    input->inside_frame = status != Z_STREAM_END;
    if (status == Z_STREAM_END)
        inflateReset(stream);
    else if (status != Z_OK && status != Z_BUF_ERROR)
        fail(input, "the gzip stream is damaged", stream->msg ? stream->msg : zError(status));
    return made;
}

static size_t expand_zstd(struct input *input, void *into, size_t size) {
    if (!input->inside_frame && input->stored_at == input->stored_end)
        return 0;
    ZSTD_inBuffer from = {input->stored, input->stored_end, input->stored_at};
    ZSTD_outBuffer to = {into, size, 0};
    size_t status = ZSTD_decompressStream(input->zstd, &to, &from);
    input->stored_at = from.pos;
    input->inside_frame = status != 0;
    if (ZSTD_isError(status))
        fail(input, "the zstd stream is damaged", ZSTD_getErrorName(status));
    return to.pos;
}

static size_t read_expanded(struct input *input, void *into, size_t size) {
    while (!input->failed) {
        size_t made = input->expand(input, into, size);
        if (made)
            return made;
        if (input->stored_at < input->stored_end)
            continue;
        input->stored_at = 0;
        input->stored_end = read_stored(input, input->stored, STORED_SIZE);
        if (input->ended && input->inside_frame && !input->failed)
            return fail(input, "cut off", "the compressed stream ends early");
        if (input->ended)
            break;
    }
    return 0;
}

static size_t read_next(struct input *input, void *into, size_t size) {
    if (input->failed || size == 0)
        return 0;
    return input->expand ? read_expanded(input, into, size) : read_stored(input, into, size);
}

static bool is_gzip(struct cursor magic) {
    return magic.left >= 3 && memcmp(magic.at, "\x1f\x8b\x08", 3) == 0;
}

static bool is_zstd(struct cursor magic) {
    if (magic.left < INPUT_MAGIC_SIZE)
        return false;
    bool skippable = (magic.at[0] & 0xf0) == 0x50 && memcmp(magic.at + 1, "\x2a\x4d\x18", 3) == 0;
    return skippable || memcmp(magic.at, "\x28\xb5\x2f\xfd", INPUT_MAGIC_SIZE) == 0;
}

bool bytes_are_compressed(struct cursor first) {
    return is_gzip(first) || is_zstd(first);
}

static bool choose_expander(struct input *input) {
    struct cursor magic = input_peek(input, INPUT_MAGIC_SIZE);
    if (is_gzip(magic)) {
        input->expand = expand_gzip;
        input->gzip = must_alloc(sizeof *input->gzip);
        if (inflateInit2(input->gzip, GZIP_ONLY) != Z_OK)
            return false;
    } else if (is_zstd(magic)) {
        input->expand = expand_zstd;
        input->zstd = ZSTD_createDStream();
        if (!input->zstd)
            return false;
    } else {
        return true;
    }
    input->stored = must_realloc(NULL, STORED_SIZE);
    input->stored_end = input->peeked_end;
    memcpy(input->stored, input->peeked, input->peeked_end);
    input->peeked_end = 0;
    return true;
}

struct input *input_open(const char *path, struct error *error) {
    int fd = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        error_set(error, "cannot open: %s", strerror(errno));
        return NULL;
    }
    struct input *input = must_alloc(sizeof *input);
    input->fd = fd;
    if (choose_expander(input))
        return input;
    error_set(error, "cannot decompress: out of memory");
    input_close(input);
    return NULL;
}

struct cursor input_peek(struct input *input, size_t size) {
    size = MIN(size, PEEK_MAX);
    input->peeked_end -= input->peeked_at;
    memmove(input->peeked, input->peeked + input->peeked_at, input->peeked_end);
    input->peeked_at = 0;
    while (input->peeked_end < size) {
        size_t got =
            read_next(input, input->peeked + input->peeked_end, PEEK_MAX - input->peeked_end);
        if (got == 0)
            break;
        input->peeked_end += got;
    }
    return cursor_of(input->peeked, MIN(size, input->peeked_end));
}

ssize_t input_read(struct input *input, void *into, size_t size, struct error *error) {
    size_t got = MIN(size, input->peeked_end - input->peeked_at);
    if (got) {
        memcpy(into, input->peeked + input->peeked_at, got);
        input->peeked_at += got;
    } else {
        got = read_next(input, into, size);
    }
    if (got || !input->failed)
        return (ssize_t)got;
    *error = input->failure;
    return -1;
}

uint64_t input_position(const struct input *input) {
    return input->position;
}

void input_close(struct input *input) {
    if (!input)
        return;
    if (input->gzip)
        inflateEnd(input->gzip);
    ZSTD_freeDStream(input->zstd);
    if (input->fd >= 0)
        close(input->fd);
    free(input->gzip);
    free(input->stored);
    free(input);
}
