/* Tools that count in whole seconds, and listings, give a child the same time as its parent. */
#pragma once
#include "parsers/base/arena.h"
#include "parsers/feeds/event.h"

/* The same events with each parent before its children, and otherwise in the same order. */
const struct event **parents_first(const struct event *events, size_t count, struct arena *arena);
