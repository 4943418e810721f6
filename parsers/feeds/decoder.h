/* What a format's parser works with: memory for one record, and the ways to end it. */
#pragma once
#include "parsers/base/text.h"
#include "parsers/feeds/limits.h"
#include "parsers/feeds/stream.h"
#include "parsers/feeds/syntax/value.h"

enum { REMEMBERED_REQUESTS = 64 };

/* What unwrap/ keeps between lines. */
struct unwrapping {
    struct record_outcome miss; /* why the current line has given no record so far */
    bool shares_a_log;          /* other programs' lines have gone by */
    bool ending_parts;
    struct parts *parts; /* of long lines */
    void *audit;         /* the state of auditd_syntax, from the first audit line on */
};

struct decoder {
    struct feed_setup setup;
    struct arena arena; /* emptied after each piece of input */
    struct feed_catalog catalog;

    /* The format of the last record, and how deep it lay. It is tried first. */
    const struct feed_format *likely;
    const struct mapping *likely_mapping;
    unsigned likely_depth;
    bool likely_line; /* a mapping has read a line of text */

    struct unwrapping unwrapping;

    /* Of the current record. */
    struct record_outcome outcome;
    const char *time_fault, *time_text;
    const char *tool;
    const struct wrapping *wrapping; /* may name the host; NULL for none */
    bool declined;
    bool timeless; /* set by a format whose listings have no time */

    /* For logs that put a DHCP client's name and its lease in separate records. */
    struct dhcp_request {
        int64_t id;
        char name[FEED_MAX_HOST_NAME + 1];
    } requests[REMEMBERED_REQUESTS];
    size_t request_count;
};

/* Between these two, a record gives events or a reason. `format` may be NULL. */
void decoder_begin(struct decoder *decoder, const char *format, struct feed_position start);
void decoder_finish(struct decoder *decoder);
/* Both at once, for a record that gives only a reason. */
void decoder_report(struct decoder *decoder, const char *format, struct feed_position start,
                    enum outcome_kind kind, const char *reason);

/* Fills in what follows from the rest (source, host, process names, `windows`) and hands the event
 * on, unless it lacks something that its kind needs or breaks a limit. */
void decoder_emit(struct decoder *decoder, struct event *event);
/* The same for a lookup of `query`, as the tool wrote it. */
void decoder_emit_lookup(struct decoder *decoder, struct event *event, const char *query);
/* The same for an action on a file. */
void decoder_emit_file(struct decoder *decoder, struct event *event, enum file_action action,
                       const char *path, const char *old_path);
/* For a record that gives no event, and yet shows that the feed is of use. */
void decoder_count_as_used(struct decoder *decoder);
void decoder_skip(struct decoder *decoder, const char *reason);   /* sound, but of no use here */
void decoder_refuse(struct decoder *decoder, const char *reason); /* damaged */
/* For schemas that shippers use as envelopes too: the record is opened, and `reason` stands only if
 * nothing is found in it. */
void decoder_decline(struct decoder *decoder, enum outcome_kind kind, const char *reason);

/* For schemas that many tools write, each with device ids of its own. Accepts NULL. */
void decoder_name_product(struct decoder *decoder, const char *product);
/* The record's own time. Where it gives 0, decoder_emit() refuses the event and says why. */
nanos decoder_time(struct decoder *decoder, const struct value *value);
