#include "sensor/network/capture/file.h"

#include <inttypes.h>
#include <stdlib.h>

#include "parsers/base/memory.h"

enum { READ_SIZE = 128 * 1024 };

struct capture_file {
    struct input *input;
    struct capture_parser parser;
    struct read_buffer buffer;
    size_t read_size;
    struct cursor unread;
    uint64_t records;
    bool failed;
    struct error problem;
};

struct capture_file *capture_file_new(struct input *input) {
    struct capture_file *file = must_alloc(sizeof *file);
    file->input = input;
    file->read_size = READ_SIZE;
    return file;
}

void capture_file_free(struct capture_file *file) {
    if (!file)
        return;
    input_close(file->input);
    capture_parser_free(&file->parser);
    free(file->buffer.bytes);
    free(file);
}

static bool stop(struct capture_file *file, const char *cause) {
    file->failed = true;
    return error_set(&file->problem, "after packet %" PRIu64 ": %s", file->records, cause);
}

void capture_file_set_read_size(struct capture_file *file, size_t size) {
    file->read_size = size;
}

/* Leaves the unread bytes at the start of a buffer of `size` bytes or more. */
static void make_room(struct capture_file *file, size_t size, struct read_buffer *spare) {
    struct read_buffer old = file->buffer, *buffer = &file->buffer;
    uint8_t *unused = NULL;
    if (spare) {
        *buffer = *spare;
        *spare = old;
    }
    if (buffer->capacity < size || buffer->capacity > 2 * size) {
        unused = buffer->bytes;
        *buffer = (struct read_buffer){must_realloc(NULL, size), size};
    }
    if (file->unread.left)
        memmove(buffer->bytes, file->unread.at, file->unread.left);
    file->unread.at = buffer->bytes;
    free(unused);
}

bool capture_file_refill(struct capture_file *file, struct read_buffer *spare) {
    size_t kept = file->unread.left;
    size_t size = MAX(MAX(file->failed ? 0 : file->parser.wanted, kept), file->read_size);
    make_room(file, size, spare);
    if (file->failed)
        return false;
    struct error error;
    ssize_t got = input_read(file->input, file->buffer.bytes + kept, size - kept, &error);
    if (got < 0)
        return stop(file, error.text);
    file->unread.left += (size_t)got;
    return got > 0 || (kept && stop(file, "cut off in the middle of a record"));
}

bool capture_file_next_buffered(struct capture_file *file, struct capture_packet *out) {
    if (file->failed)
        return false;
    enum parse_status status = capture_next(&file->parser, &file->unread, out);
    if (status != PARSE_OK)
        return status != PARSE_NEED_MORE && stop(file, file->parser.problem);
    file->records++;
    return true;
}

bool capture_file_next(struct capture_file *file, struct capture_packet *out) {
    while (!capture_file_next_buffered(file, out))
        if (!capture_file_refill(file, NULL))
            return false;
    return true;
}

uint64_t capture_file_position(const struct capture_file *file) {
    return input_position(file->input);
}

enum capture_format capture_file_format(const struct capture_file *file) {
    return file->parser.format;
}

uint64_t capture_file_records(const struct capture_file *file) {
    return file->records;
}

const char *capture_file_problem(const struct capture_file *file) {
    return file->failed ? file->problem.text : NULL;
}
