/* One feed's bytes in, events out: encodings, framing, recognising the format, and the counts. */
#pragma once
#include "parsers/feeds/stream.h"
#include "sensor/base/record.h"

struct feed_reader;

struct feed_source {
    const char *source; /* for citations */
    const char *host;   /* for records that name none, or NULL */
    bool force_host;    /* `host` also replaces the name and id that a record gives */
    const char *site;   /* or NULL */
    const char *format; /* NULL to recognise it */
    bool numbered;      /* false where there is no file, so no line to cite */
    bool maybe_no_feed; /* warn about no record until one has been recognised */
};

struct feed_counts {
    uint64_t records, used, irrelevant, unreadable;
    nanos first, last;
};

static inline bool feed_counts_useless(struct feed_counts counts) {
    return counts.records && !counts.used;
}

/* Copies `source`. Warns about the first few unreadable records, by line and cause. */
struct feed_reader *feed_reader_new(const struct feed_source *source, event_fn *emit,
                                    void *context);
void feed_reader_free(struct feed_reader *reader); /* accepts NULL */
/* Takes the next bytes, split anywhere. */
void feed_reader_add(struct feed_reader *reader, const void *bytes, size_t size);
/* Emits events that only wait for further lines, as auditd's do. A partial line keeps waiting. */
void feed_reader_idle(struct feed_reader *reader);
void feed_reader_end(struct feed_reader *reader);
/* Everything before this has been emitted. */
struct feed_position feed_reader_position(const struct feed_reader *reader);
/* Learns the encoding and any header from the file's first bytes (up to 64 KiB) without emitting,
 * and expects the bytes from `position` on next. */
void feed_reader_resume(struct feed_reader *reader, struct cursor head,
                        struct feed_position position);
struct feed_counts feed_reader_counts(const struct feed_reader *reader);
json_t *feed_reader_describe(const struct feed_reader *reader); /* an item of `inputs` */
/* NULL once a record has been recognised. Until then, why the bytes so far are no feed. */
const char *feed_reader_doubt(const struct feed_reader *reader);
/* Whether so much has gone by unrecognised that the rest is not worth reading. */
bool feed_reader_hopeless(const struct feed_reader *reader);
bool feed_reader_binary(const struct feed_reader *reader); /* whether that held NUL bytes */
