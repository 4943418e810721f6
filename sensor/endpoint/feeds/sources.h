/* Which signals an event of some shape can give, whatever it says. */
#pragma once
#include "parsers/feeds/event.h"
#include "sensor/policy/signals.h"

signal_set signals_sourced_by(const struct event *event);
