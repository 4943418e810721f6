/* Reads one feed file from start to end. */
#pragma once
#include "sensor/base/input/input.h"
#include "sensor/endpoint/feeds/reader.h"
#include "sensor/policy/config/config.h"

struct feed_file_hooks {
    event_fn *emit;
    /* Told the stored bytes read so far. False stops the reading. May be NULL. */
    bool (*go_on)(void *context, uint64_t bytes);
    void *context;
};

/* Warns about what cannot be read or is of no use, and appends the file's item to `inputs`. False
 * if anything was lost. An unrelated or useless file in a folder is listed as skipped. */
bool feed_file_read(const struct input_file *file, const struct feed_file_hooks *hooks,
                    json_t *inputs);
/* Gives each file the settings of the `feeds` entry that names it or a folder above it. */
void feed_files_configure(struct input_files *files, const struct config *config);
