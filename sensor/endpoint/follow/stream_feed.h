/* A feed that cannot be read twice: stdin or a pipe. It never blocks. */
#pragma once
#include "sensor/endpoint/follow/tail.h"

struct stream_feed {
    const char *path;
    struct tail_output *output;
    struct feed_reader *reader;
    int file;
    bool named;     /* a FIFO in the file system, to which another writer may come */
    bool no_writer; /* so polling it would return at once */
    bool ended;
    nanos heard_at;
    struct error problem;
};

/* "-" is stdin. `path` and `output` must outlive it. A failure ends it, and sets `problem`. */
void stream_feed_open(struct stream_feed *feed, const char *path, struct tail_output *output);
bool stream_feed_read(struct stream_feed *feed, nanos now); /* false when there was nothing */
void stream_feed_close(struct stream_feed *feed);           /* may be repeated */
