/* Native records in the formats that SIEMs read. Any thread. */
#pragma once
#include "sensor/policy/config/config.h"

/* A `triage.status` that keeps the sensor's verdict out of OCSF, where it could replace one that an
 * analyst gave. */
#define TRIAGE_UNKNOWN "unknown"

/* Appends the record without a final line break: one line, or a few for FORMAT_TEXT. False, with
 * nothing appended, where the format has no form for the record's type. */
bool format_record(enum format format, const json_t *record, struct buffer *out);
/* Whether format_record() would succeed. */
bool format_covers(enum format format, const json_t *record);
/* Like format_record(), but sheds evidence until the result has at most `limit` bytes, and says
 * how much in `evidence_omitted`. A record that is too long even then is appended as it stands. */
bool format_record_within(enum format format, const json_t *record, size_t limit,
                          struct buffer *out);
/* The record as a JSON object, for receivers that take nothing else: text and CEF go under
 * `message`. A new reference whose top level the caller may change, or NULL. */
json_t *format_document(enum format format, const json_t *record);
bool format_is_json(enum format format);
/* The record's severity. A correction has that of the alert it corrects. */
enum severity format_severity(const json_t *record);
