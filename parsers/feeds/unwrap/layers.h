/* What the files of this folder share. Each open_*() returns whether it took a record, which may be
 * a damaged one or a part of one. Where it did not, it may have left a reason with note_miss(). */
#pragma once
#include "parsers/feeds/formats.h"
#include "parsers/feeds/unwrap/unwrap.h"

enum { MAX_LAYERS = 12 };

static inline struct wrapping layer_inside(const struct wrapping *outer) {
    return (struct wrapping){.start = outer->start,
                             .depth = outer->depth + 1,
                             .shared = outer->shared,
                             .syslog = outer->syslog,
                             .outer = outer};
}

bool open_value(struct decoder *decoder, const struct value *value, const struct wrapping *at);
bool open_text(struct decoder *decoder, const char *text, const struct wrapping *at);
/* Gives false, so that an open_*() can end with it. */
bool note_miss(struct decoder *decoder, enum outcome_kind kind, const char *reason);
void report_miss(struct decoder *decoder, struct feed_position start);

/* syslog.c: the message after an RFC 3164 or 5424 header, or NULL. `host` may become NULL. */
const char *syslog_message(struct arena *arena, const char *line, const char **host);
/* Undoes the #NNN that rsyslog writes for a control byte. */
const char *syslog_unescape(struct arena *arena, const char *text);

/* audit.c: where the audit record in a line starts, or NULL. */
const char *audit_record_in(const char *line);
void open_audit(struct decoder *decoder, const char *text, const struct wrapping *at);
void open_audit_line(struct decoder *decoder, const char *text, size_t size,
                     const struct wrapping *at);
const char *audit_type_named(int64_t number);
/* The line that journald took apart, if the record is from its audit socket. */
const char *audit_line_of_journal(struct arena *arena, const struct value *record);

/* parts.c: a record that came in several lines. `source` tells apart those that interleave. */
const char *parts_waiting(const struct decoder *decoder, const char *source); /* or NULL */
void parts_add(struct decoder *decoder, const char *source, const char *text, bool last,
               const struct wrapping *at);
void parts_end(struct decoder *decoder, const char *source); /* reads what has come, if anything */

/* Each of these gives the record that its tool wrote, from what an exporter or a log store's
 * pipeline has made of it, or NULL. */
const struct value *windows_event_reshaped(struct arena *arena, const struct value *record);
const struct value *windows_event_of_text(struct arena *arena, const char *text,
                                          const char *time); /* Splunk's */
const struct value *ecs_original_shape(struct arena *arena, const struct value *record);

/* audit_json.c: an audit event that laurel or go-audit wrote as one object. */
bool open_audit_object(struct decoder *decoder, const struct value *record,
                       const struct wrapping *at);

/* otlp.c: the log records of an OpenTelemetry export. */
bool open_otlp(struct decoder *decoder, const struct value *request, const struct wrapping *outer);

/* prefixes.c: the line inside what log viewers put around it, or NULL. */
const char *line_without_prefix(struct arena *arena, const char *line);
