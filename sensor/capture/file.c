#include "sensor/capture/file.h"

#include <inttypes.h>
#include <stdlib.h>

#include "parsers/base/memory.h"

enum { READ_SIZE = 128 * 1024 };

struct capture_file {
    struct input *input;
    struct capture_parser parser;
    uint8_t *buffer;
    size_t capacity;
    struct cursor unread;
    uint64_t records;
    bool failed;
    struct error problem;
};

struct capture_file *capture_file_new(struct input *input) {
    struct capture_file *file = must_alloc(sizeof *file);
    file->input = input;
    return file;
}

void capture_file_free(struct capture_file *file) {
    if (!file)
        return;
    input_close(file->input);
    capture_parser_free(&file->parser);
    free(file->buffer);
    free(file);
}

static bool stop(struct capture_file *file, const char *cause) {
    file->failed = true;
    return error_set(&file->problem, "after packet %" PRIu64 ": %s", file->records, cause);
}

static bool refill(struct capture_file *file) {
    size_t kept = file->unread.left;
    if (kept)
        memmove(file->buffer, file->unread.at, kept);
    if (file->capacity < file->parser.wanted) {
        file->capacity = MAX(file->parser.wanted, READ_SIZE);
        file->buffer = must_realloc(file->buffer, file->capacity);
    }
    ssize_t got =
        input_read(file->input, file->buffer + kept, file->capacity - kept, &file->problem);
    file->unread = cursor_of(file->buffer, kept + (size_t)MAX(got, 0));
    if (got < 0)
        return stop(file, file->problem.text);
    return got > 0 || (kept && stop(file, "cut off in the middle of a record"));
}

bool capture_file_next(struct capture_file *file, struct capture_packet *out) {
    while (!file->failed) {
        enum parse_status status = capture_next(&file->parser, &file->unread, out);
        if (status == PARSE_OK) {
            file->records++;
            return true;
        }
        if (status != PARSE_NEED_MORE)
            return stop(file, file->parser.problem);
        if (!refill(file))
            break;
    }
    return false;
}

uint64_t capture_file_records(const struct capture_file *file) {
    return file->records;
}

const char *capture_file_problem(const struct capture_file *file) {
    return file->failed ? file->problem.text : NULL;
}
