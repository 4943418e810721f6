/* The packets of one capture file, in the file's order. One thread at a time. */
#pragma once
#include "parsers/capture/capture.h"
#include "sensor/input/input.h"

struct capture_file;

struct capture_file *capture_file_new(struct input *input); /* takes over `input` */
void capture_file_free(struct capture_file *file);          /* accepts NULL */
/* The next packet, valid until the next call. False at the end, or where the file is damaged. */
bool capture_file_next(struct capture_file *file, struct capture_packet *out);
uint64_t capture_file_records(const struct capture_file *file); /* the last packet's number */
/* Why the packets stopped before the end, with the place; otherwise NULL. */
const char *capture_file_problem(const struct capture_file *file);
