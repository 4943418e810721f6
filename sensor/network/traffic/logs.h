/* Another sensor's log lines, restated as what our own packet threads would have observed. */
#pragma once
#include "parsers/feeds/event.h"
#include "sensor/facts/observation.h"
#include "sensor/policy/rules/rules.h"

/* Takes an EVENT_NET_ event, and borrows its texts. */
struct observation observation_of_log(const struct rules *rules, const struct event *event);
