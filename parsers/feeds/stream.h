/* A feed's bytes in, events out: its encoding, its framing and the format of each record. */
#pragma once
#include "parsers/feeds/catalog.h"
#include "parsers/feeds/event.h"
#include "parsers/feeds/syntax/split.h"

enum outcome_kind { OUTCOME_USED, OUTCOME_IRRELEVANT, OUTCOME_UNREADABLE };

/* What became of one record. Its texts are valid only during the call. */
struct record_outcome {
    enum outcome_kind kind;
    uint64_t line;
    const char *format; /* NULL where none was recognised; lasts */
    const char *reason; /* unless used: one of a fixed set of sentences, with no text of the feed */
    const char *detail; /* the time that the reason is about, or NULL */
};

struct feed_setup {
    const char *source; /* the texts must outlive the stream */
    const char *host;   /* for records that name none, or NULL */
    bool force_host;    /* `host` also replaces the name and id that a record gives */
    const char *site;   /* or NULL */
    const char *format; /* NULL to recognise it */
    const struct feed_catalog *catalog; /* NULL for the formats that are written in C alone */
    event_fn *emit;
    void (*report)(void *context,
                   const struct record_outcome *outcome); /* after a record's events */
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
    uint64_t log_lines; /* those of them that other programs wrote to a shared log */
    bool binary;
};
struct feed_preamble feed_stream_preamble(const struct feed_stream *stream);
