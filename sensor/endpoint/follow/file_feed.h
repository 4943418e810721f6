/* A feed that is a file, or a folder of files, followed through rotation and truncation. Times are
 * those of the steady clock. */
#pragma once
#include "sensor/base/table.h"
#include "sensor/endpoint/follow/orphans.h"

/* Set `path` and `output`; the rest starts zeroed. */
struct file_feed {
    const char *path;
    struct tail_output *output;

    struct table tails; /* by device and inode, in reading order */
    struct orphans orphans;
    bool is_folder;
    uint64_t scans;
    nanos last_scan, next_scan;
    struct error problem; /* empty while all is well */
    nanos problem_at;
};

/* Reads one chunk. False when there was nothing to read. */
bool file_feed_read(struct file_feed *feed, nanos now);
/* Calls `visit` with each open file's reader. What closed ones gave is in the output's tally. */
void file_feed_each_reader(const struct file_feed *feed, reader_fn *visit, void *context);
uint64_t file_feed_behind(const struct file_feed *feed);
void file_feed_save(const struct file_feed *feed, struct buffer *out);
void file_feed_restore(struct file_feed *feed, struct cursor saved);
void file_feed_close(struct file_feed *feed); /* closes its files and keeps their bookmarks */
void file_feed_free(struct file_feed *feed);
