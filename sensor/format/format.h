/* Native records in the formats that SIEMs read. Any thread. */
#pragma once
#include "sensor/config/config.h"

/* Appends the record without a final line break: one line, or a few for FORMAT_TEXT. False, with
 * nothing appended, where the format has no form for the record's type. */
bool format_record(enum format format, const json_t *record, struct buffer *out);
