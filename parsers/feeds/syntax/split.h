/* Cuts text that arrives in any pieces into records, so that a damaged record costs only itself. */
#pragma once
#include "parsers/base/buffer.h"

/* A place between records where reading can start again. Zero is the start. */
struct feed_position {
    uint64_t offset, line; /* the bytes and the line breaks before it */
};

struct piece {
    const char *text; /* has no NUL at its end */
    size_t size;
    struct feed_position start;
    const char *fault; /* why there is no text, or NULL */
};

struct json_split {
    enum { IN_GAP, IN_RECORD, IN_STRING, IN_ESCAPE, IN_OTHER, IN_ZEROS, IN_DEBRIS } state;
    uint64_t depth, arrays;
    struct feed_position array_start; /* of the outermost */
    uint64_t indent, record_indent;
    bool mid_line;
    bool just_opened; /* an array, on this line, and it has no item yet */
    bool unindented;  /* the record's own lines start at its margin */
};

struct xml_split {
    char tag[8]; /* what has followed the last "<", while that may still be an Event's tag */
    size_t tag_size;
    bool in_tag, line_has_markup, line_has_text;
};

struct splitter {
    void (*take)(void *context, const struct piece *piece);
    /* Takes the piece only if it is one sound JSON object, which spares looking for its end. */
    bool (*try_object)(void *context, const struct piece *piece);
    void *context;
    struct feed_position at;       /* of the next byte; within a call, `offset` is of its first */
    struct feed_position consumed; /* everything before this has been handed over */
    struct feed_position start;    /* of the open record */
    bool open, too_long;
    struct buffer held; /* what earlier calls brought of the open record */
    struct json_split json;
    struct xml_split xml;
};

struct framing {
    void (*add)(struct splitter *splitter, const char *text, size_t size);
    void (*end)(struct splitter *splitter);
};

/* Lines, without their breaks. */
extern const struct framing line_framing;
/* Objects: one a line, indented, back to back or in arrays. Any other line is handed over whole. */
extern const struct framing json_framing;
/* Event elements. A line of plain text between them is handed over as an empty piece. */
extern const struct framing xml_framing;

/* Forgets any open record, and expects the bytes from `position` on. */
void splitter_restart(struct splitter *splitter, struct feed_position position);

/* For the framings. `skip` counts from the first byte of the current call. */
void splitter_open(struct splitter *splitter, size_t skip);
void splitter_hold(struct splitter *splitter, const char *text, size_t size);
/* Hands over what is held and then `text`, or else `fault`. */
void splitter_close(struct splitter *splitter, const char *text, size_t size, const char *fault);
void splitter_consume(struct splitter *splitter, size_t skip);
