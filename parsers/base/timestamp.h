/* Times as text. Nothing here depends on the process's time zone or locale. */
#pragma once
#include "parsers/base/base.h"

enum { TIME_TEXT_SIZE = 32 };

enum time_status {
    TIME_OK,
    TIME_NOT_A_TIME,
    TIME_AMBIGUOUS,    /* such as 01/02/2026 */
    TIME_OUT_OF_RANGE, /* not after the epoch, or past TIME_MAX */
};

/* ISO 8601 and its usual spellings (no zone means UTC; a date alone is its midnight), or the epoch
 * in seconds, milli-, micro- or nanoseconds, told apart by size. */
MUST_USE enum time_status time_parse(const char *text, size_t length, nanos *out);
/* Whether the text, which time_parse() read as `time`, names a whole day. As the end of a range, it
 * then lasts through that day. */
bool time_is_bare_date(const char *text, nanos time);
/* RFC 3339 in UTC with six fraction digits. */
const char *time_format(nanos time, char out[TIME_TEXT_SIZE]);
