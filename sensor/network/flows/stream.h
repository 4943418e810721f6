/* Puts one side of a TCP connection in order. Bytes that come in order are read where they lie, so
 * a stream holds memory only while a message is unfinished or a segment is missing. Where segments
 * overlap, the first to arrive wins; where they start at the same byte, the longer does. */
#pragma once
#include "parsers/base/cursor.h"

enum { STREAM_HELD_MAX = 66 * 1024, STREAM_PIECES_MAX = 64, STREAM_PARKED_MAX = 96 * 1024 };

/* The packet that some bytes came in. */
struct packet_ref {
    nanos time;
    const char *source;
    uint64_t record;
};

struct chunk {
    uint32_t sequence;
    uint32_t missing; /* what the capture cut off its end */
    struct cursor bytes;
    struct packet_ref ref;
};

/* A zeroed struct with `at` set is ready. */
struct stream {
    uint32_t at;             /* the sequence number of the first byte that is not consumed */
    uint32_t held, capacity; /* of `bytes`, which start at `at` */
    uint32_t newest_start;   /* of the segment that `bytes` end with */
    uint32_t piece_count, parked;
    bool after_gap;
    uint8_t *bytes;
    struct piece *pieces;  /* segments that came early, in order */
    struct packet_ref ref; /* of the end of `bytes` */
};

struct stream_view {
    struct cursor bytes;   /* all that is not yet consumed */
    struct packet_ref ref; /* of their end */
    size_t older;          /* how many of them came before the latest segment */
    bool after_gap;        /* bytes before these were lost */
    bool last;             /* the bytes after these are lost, so what is left of these is dropped */
    bool overdue;          /* shown again, since nothing has followed for a while */
};

struct stream_reader {
    /* Returns how many bytes it consumed. More than there are skips those still to come. */
    size_t (*read)(void *context, const struct stream_view *view);
    void *context;
};

/* How far sequence number `a` is past `b`. */
static inline int32_t sequence_ahead(uint32_t a, uint32_t b) {
    return (int32_t)(a - b);
}

static inline uint32_t chunk_end(const struct chunk *chunk) {
    return chunk->sequence + (uint32_t)chunk->bytes.left + chunk->missing;
}

static inline size_t stream_memory(const struct stream *stream) {
    return (size_t)stream->capacity + stream->parked;
}

/* When too much waits behind a hole, it gives the hole up. */
void stream_add(struct stream *stream, const struct chunk *chunk, struct stream_reader reader);
/* Keeps a segment for later, wherever it lies. False if there is no room. */
bool stream_park(struct stream *stream, const struct chunk *chunk);
/* Shows the held bytes again, as overdue. */
void stream_remind(struct stream *stream, struct stream_reader reader);
/* Gives up on all that is missing, shows the rest, and leaves the stream without memory. */
void stream_flush(struct stream *stream, struct stream_reader reader);
void stream_clear(struct stream *stream); /* frees all that it holds, without showing any of it */
void stream_restart(struct stream *stream, uint32_t at); /* keeps only the parked segments */
