/* Joins IPv4 and IPv6 fragments. Where they overlap, the first to arrive wins. One thread. */
#pragma once
#include "parsers/packet/packet.h"

enum { FRAGMENTS_MEMORY_EACH = 66 * 1024 };
#define FRAGMENTS_TIMEOUT (60 * SECOND)

struct fragments;

/* Holds the last `capacity` datagrams that were begun. `secret` keys its hash table, and changes
 * no result. NULL if it cannot allocate. */
struct fragments *fragments_new(size_t capacity, uint64_t secret);
void fragments_free(struct fragments *fragments); /* accepts NULL */
/* True when `fragment` completes its datagram. Its payload is then the whole datagram's, valid
 * until the next call. */
bool fragments_add(struct fragments *fragments, struct segment *fragment, nanos now);
uint64_t fragments_unfinished(const struct fragments *fragments); /* given up, or still waiting */
