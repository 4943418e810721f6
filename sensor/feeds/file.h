/* Reads one feed file from start to end. */
#pragma once
#include "sensor/feeds/reader.h"
#include "sensor/input/input.h"

struct feed_file_hooks {
    event_fn *emit;
    /* Told the stored bytes read so far. False stops the reading. May be NULL. */
    bool (*go_on)(void *context, uint64_t bytes);
    void *context;
};

/* Warns about what cannot be read, and appends the file's item to `inputs`. False if anything was
 * lost; an unrelated file in a folder is only listed as skipped. */
bool feed_file_read(const struct input_file *file, const struct feed_file_hooks *hooks,
                    json_t *inputs);
/* Gives each file the host and format of the `feeds` entry that names it or a folder above it. */
void feed_files_configure(struct input_files *files, const struct config *config);
