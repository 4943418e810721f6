/* Reads names from a TCP client's bytes: hellos, HTTP requests, and the openings of tunnels. */
#pragma once
#include "sensor/network/flows/state.h"

size_t messages_read(void *reading, const struct stream_view *view);
void messages_take(struct flows *flows, struct flow *flow, const struct chunk *chunk);
bool messages_surely_start(struct cursor bytes); /* a hello or an HTTP request */
void messages_take_proxy_reply(struct flows *flows, struct flow *flow, struct cursor bytes);
