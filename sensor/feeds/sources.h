/* Which signals an event of some shape can give, whatever it says. */
#pragma once
#include "parsers/feeds/event.h"
#include "sensor/base/signals.h"

unsigned signals_sourced_by(const struct event *event); /* SIGNAL_BITs */
