/* Which time a coverage record may claim. */
#pragma once
#include "sensor/cli/coverage/coverage.h"

/* Sets the record's fields about time, and adds a sentence to `gaps` for what is not covered. */
void coverage_add_times(json_t *record, json_t *gaps, const struct coverage *coverage);
