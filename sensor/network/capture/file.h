/* The packets of one capture file, in the file's order. One thread at a time. */
#pragma once
#include "parsers/capture/capture.h"
#include "sensor/base/input/input.h"

struct capture_file;

struct capture_file *capture_file_new(struct input *input); /* takes over `input` */
void capture_file_free(struct capture_file *file);          /* accepts NULL */
/* The next packet, valid until the next call. False at the end, or where the file is damaged. */
bool capture_file_next(struct capture_file *file, struct capture_packet *out);
uint64_t capture_file_records(const struct capture_file *file); /* the last packet's number */
/* Why the packets stopped before the end, with the place; otherwise NULL. */
const char *capture_file_problem(const struct capture_file *file);

/* For a caller that keeps many packets at a time, in place of capture_file_next(). */

struct read_buffer {
    uint8_t *bytes; /* from malloc */
    size_t capacity;
};

void capture_file_set_read_size(struct capture_file *file, size_t size);
/* The next packet if it was read already. It stays valid until the next refill. */
bool capture_file_next_buffered(struct capture_file *file, struct capture_packet *out);
/* False at the end, or where the file is damaged. If there is a `spare`, it is exchanged for the
 * buffer that holds the packets so far. */
bool capture_file_refill(struct capture_file *file, struct read_buffer *spare);
uint64_t capture_file_position(const struct capture_file *file); /* as input_position() */
enum capture_format capture_file_format(const struct capture_file *file);
