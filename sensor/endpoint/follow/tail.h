/* One file that is being followed. A file is known by its content, so a place in it can be found
 * again after it was renamed, copied or compressed. */
#pragma once
#include <sys/stat.h>

#include "sensor/base/input/input.h"
#include "sensor/endpoint/follow/tally.h"

#define IDLE_AFTER (200 * MILLISECOND) /* the lines of one event come faster than this */

/* How far a file was read. It holds none of the file's bytes, so it may be saved. */
struct file_bookmark {
    uint64_t start;                /* after the hole that truncation under a writer leaves */
    uint64_t read_to;              /* these two count from `start` */
    struct feed_position position; /* where to go on; a partial record may follow it */
    uint64_t head_hash, end_hash;  /* of the first bytes, and of the last that were read */
    /* A compressed file that was read whole has its stored size as `end_hash`. */
    nanos modified;
};

/* Where a feed's tails send what they read. */
struct tail_output {
    struct feed_source settings; /* but for the source, which is each file's */
    event_fn *emit;
    void *context;
    struct feed_tally tally;
};

struct tail {
    char *path;   /* where it was last seen */
    char *source; /* for citations */
    struct file_bookmark bookmark;
    uint64_t size;          /* as last seen */
    bool finished;          /* compressed, and read whole */
    bool awaits_compressor; /* it is compressed, and may still be being written */
    nanos heard_at;         /* by the steady clock */
    bool reopen;            /* it is closed, and may hold news whatever its size */
    uint64_t seen_in_scan, failed_in_scan;

    /* While it is open. */
    struct feed_reader *reader;
    int file;
    struct input *compressed;
    uint64_t expanded;
};

enum tail_status { TAIL_DATA, TAIL_IDLE, TAIL_REWRITTEN, TAIL_FAILED };

static inline nanos modified_at(const struct stat *status) {
    return MIN(MAX(status->st_mtim.tv_sec, 0), TIME_MAX / SECOND) * SECOND +
           status->st_mtim.tv_nsec;
}

bool file_is_compressed(const char *path);
/* Whether the file holds what was read up to the bookmark. */
bool file_fits_bookmark(const char *path, const struct file_bookmark *bookmark);
void file_bookmark_pack(const struct file_bookmark *bookmark, struct buffer *out);
struct file_bookmark file_bookmark_unpack(struct cursor *from);

struct feed_reader *tail_output_new_reader(const struct tail_output *output, const char *source);

bool tail_was_expanded(const struct tail *tail); /* by its bookmark: compressed, and read whole */
bool tail_has_unread(const struct tail *tail);
/* Reads the next chunk, opening the file if need be. After TAIL_REWRITTEN the bookmark belongs to
 * the old content, and the tail is of no further use. */
enum tail_status tail_read(struct tail *tail, struct tail_output *output, struct error *error);
void tail_idle(struct tail *tail); /* emits events that only wait for further lines */
/* With `for_good`, a last line without a line break is a record. Otherwise it is read again. */
void tail_close(struct tail *tail, struct tail_output *output, bool for_good);
