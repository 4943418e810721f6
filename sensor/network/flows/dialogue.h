/* The two things that need both sides of a TCP connection: DNS, and database statements. */
#pragma once
#include "sensor/network/flows/state.h"

size_t dialogue_read(void *reading, const struct stream_view *view);
void dialogue_take(struct flows *flows, struct flow *flow, enum side side,
                   const struct chunk *chunk);
