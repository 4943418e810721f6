/* The files of one spool. Together they hold one stream of lines, addressed by offsets that only
 * grow: NAME.OFFSET.spool holds the lines from OFFSET on, and NAME.position the offset of the first
 * one not yet delivered. One thread at a time. */
#pragma once
#include "parsers/base/buffer.h"
#include "sensor/base/error.h"

struct spool_segment {
    uint64_t start, end;
};

struct segments {
    int folder; /* borrowed */
    char *name;
    struct spool_segment *items; /* oldest first */
    size_t count;
    int newest, position; /* open files, or -1 */
    bool unsynced;
};

/* Finds what earlier runs left and gives the saved position. `name` must be safe in a file name.
 * Call segments_close() after a failure too. */
MUST_USE bool segments_open(struct segments *segments, int folder, const char *name,
                            uint64_t *position, struct error *error);
void segments_close(struct segments *segments);
/* Writes all of the bytes at that offset, or none of them and sets errno. Starts a new file once
 * the newest has `file_size` bytes. */
MUST_USE bool segments_append(struct segments *segments, uint64_t offset, struct cursor lines,
                              uint64_t file_size);
/* Appends the bytes from `*offset` on, which moves past any gap, to the end of their file. What
 * is gone comes as one damaged line, and nothing comes while the file cannot be opened. False
 * where no file holds any. */
bool segments_read(const struct segments *segments, uint64_t *offset, struct buffer *out);
MUST_USE bool segments_sync(struct segments *segments);
/* Saves the position and removes the files that end at or before it. */
void segments_release(struct segments *segments, uint64_t position);
