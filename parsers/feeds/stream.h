/* A feed's bytes in, events out: its encoding, its framing and the format of each record. */
#pragma once
#include "parsers/feeds/event.h"
#include "parsers/feeds/syntax/split.h"

enum outcome_kind { OUTCOME_USED, OUTCOME_IRRELEVANT, OUTCOME_UNREADABLE };

/* What became of one record. Its texts are valid only during the call. */
struct outcome {
    enum outcome_kind kind;
    uint64_t line;
    const char *format; /* NULL where none was recognised; lasts */
    const char *reason; /* unless used: one of a fixed set of sentences, with no text of the feed */
    const char *detail; /* the time that the reason is about, or NULL */
};

struct feed_setup {
    const char *source; /* these three must outlive the stream */
    const char *host;   /* for records that name none, or NULL */
    const char *format; /* NULL to recognise it */
    event_fn *emit;
    void (*report)(void *context, const struct outcome *outcome); /* after a record's events */
    void *context;
};

struct feed_stream; /* One thread at a time. */

struct feed_stream *feed_stream_new(const struct feed_setup *setup);
void feed_stream_free(struct feed_stream *stream); /* accepts NULL */
/* Takes the next bytes, split anywhere. */
void feed_stream_add(struct feed_stream *stream, struct cursor bytes);
/* Finishes records that only wait for further lines. */
void feed_stream_idle(struct feed_stream *stream);
void feed_stream_end(struct feed_stream *stream);
struct feed_position feed_stream_position(const struct feed_stream *stream);
/* Forgets any unfinished record, keeps the encoding and any header, and goes on from `position`. */
void feed_stream_seek(struct feed_stream *stream, struct feed_position position);

/* The lines that went by before anything looked like a feed. */
struct feed_preamble {
    uint64_t lines;
    bool binary;
};
struct feed_preamble feed_stream_preamble(const struct feed_stream *stream);

/* The names that `format` takes, by number; NULL after the last. */
const char *feed_format_name(size_t number);
bool feed_format_exists(const char *name);
