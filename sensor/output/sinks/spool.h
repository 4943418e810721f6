/* A bounded queue of records for one sink. What the disk cannot take waits in memory, and is
 * delivered from there. At its limit, the oldest records are dropped and counted. One thread at a
 * time. */
#pragma once
#include "sensor/base/error.h"
#include "sensor/base/record.h"

struct spool;

struct spool_entry {
    struct cursor json; /* one record; empty where the line was damaged */
    nanos queued;
    uint64_t end; /* its place, for spool_remove() */
};

enum { SPOOL_STEM_SIZE = 128 };
/* A sink's name, made fit to begin a file's name. */
void spool_stem(const char *name, char out[SPOOL_STEM_SIZE]);

/* `folder` is a directory that outlives the spool, or -1 to keep it all in memory. */
struct spool *spool_open(int folder, const char *name, uint64_t limit, struct error *error);
void spool_close(struct spool *spool); /* accepts NULL */
void spool_set_limit(struct spool *spool, uint64_t limit);

/* Whether a record of that size can be added without dropping any. */
bool spool_has_room(const struct spool *spool, size_t size);
/* `json` holds no line break. False when the disk and the memory that stands in are both full. */
MUST_USE bool spool_add(struct spool *spool, struct cursor json, nanos now);
/* True once all that waits would survive a crash, or where there is no folder. Sets errno. */
MUST_USE bool spool_sync(struct spool *spool);

/* The oldest records, up to `most` and about 1 MiB. They point into `bytes`. */
size_t spool_peek(const struct spool *spool, struct buffer *bytes, struct spool_entry *out,
                  size_t most);
/* Removes the oldest entry that was peeked. False if it has been dropped since. */
bool spool_remove(struct spool *spool, uint64_t end);
/* Notes the removals on disk and gives their space back. */
void spool_release(struct spool *spool);

uint64_t spool_waiting(const struct spool *spool);
uint64_t spool_dropped(const struct spool *spool);
