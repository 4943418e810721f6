/* Finds the records inside whatever shippers and log stores put around them: envelopes, strings,
 * syslog headers and container logs, in any order and several layers deep. Only what no format
 * claims is opened, so that text inside a record can never pass for another record. */
#pragma once
#include "parsers/feeds/decoder.h"

/* One layer of wrapping, with those outside it. */
struct wrapping {
    struct feed_position start;
    unsigned depth;
    bool shared;                  /* it is a log that any program may write to */
    bool syslog;                  /* so control bytes may be written as #NNN */
    const char *host;             /* from a syslog header */
    const struct value *envelope; /* which may name the host too */
    const struct wrapping *outer;
};

/* The host that the innermost layer names, or NULL. */
const char *wrapping_host(const struct wrapping *wrapping);

/* Each decodes and reports the records that it finds, or else reports why there is none. */
void unwrap_record(struct decoder *decoder, const struct value *record, struct feed_position start);
void unwrap_line(struct decoder *decoder, const char *line, struct feed_position start);

/* Whether a feed that has this line is worth reading. */
bool line_may_hold_record(struct decoder *decoder, const char *line);
/* Whether a line that holds no record is some other program's in a shared log, and so no damage. */
bool unwrap_passes_over(struct decoder *decoder, const char *line);
/* Whether shippers put a record, as text, under this key. */
bool is_carrier_key(const char *key);

#define FOREIGN_LINE "another program's log line"

/* Records that span several lines wait in the decoder. These work as a line_syntax's do. */
void unwrap_idle(struct decoder *decoder); /* ends audit events, but not the parts of a long line */
void unwrap_end(struct decoder *decoder);
void unwrap_hold_back(const struct decoder *decoder, struct feed_position *position);
void unwrap_forget(struct decoder *decoder); /* and frees them */
