/* An event as the record that `decode --events` prints, laid out in docs/feeds.md. */
#pragma once
#include "sensor/base/record.h"
#include "sensor/policy/rules/rules.h"

/* Command lines are redacted by the rules. The arena is only for scratch. */
json_t *event_describe(const struct event *event, const struct rules *rules, struct arena *arena);
