/* Notices an address that is in use in two virtual networks. Everything after this treats it as one
 * machine, which is wrong where tenants' ranges overlap, so the user must be told. */
#pragma once
#include "parsers/packet/packet.h"

struct overlays;

struct overlays *overlays_new(void); /* NULL if it cannot allocate; release it with free() */
/* For a segment with PACKET_OVERLAY. True the first time that its source opens a connection or a
 * lookup under a second id. It remembers 16,384 addresses, and a newer one may replace an older. */
bool overlays_note(struct overlays *overlays, const struct segment *segment);
