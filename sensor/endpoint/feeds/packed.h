/* Events as bytes, for the sort. The bytes mean something only to the process that packed them. */
#pragma once
#include "parsers/base/arena.h"
#include "parsers/base/buffer.h"
#include "parsers/feeds/event.h"

/* `event->source` is kept as a pointer, so it must last. */
void event_pack(const struct event *event, struct buffer *out);
/* Texts point into `bytes`, and lists into the arena. False if the bytes are cut short. */
MUST_USE bool event_unpack(struct cursor bytes, struct arena *arena, struct event *out);
