#include "sensor/network/flows/overlays.h"

#include <stdlib.h>

#include "sensor/network/flows/keyed.h"

enum { ADDRESSES_KEPT = 1 << 14, OVERLAPS = 1 << 24 };

struct overlays {
    struct {
        uint32_t address; /* a hash, never 0 */
        uint32_t id;      /* or OVERLAPS */
    } kept[ADDRESSES_KEPT];
};

struct overlays *overlays_new(void) {
    return calloc(1, sizeof(struct overlays));
}

/* A reply's source may be a server that both networks reach. */
static bool is_from_client(const struct segment *segment) {
    return segment->transport == TRANSPORT_TCP
               ? (segment->tcp_flags & (TCP_SYN | TCP_ACK)) == TCP_SYN
               : segment->destination_port == DNS_PORT;
}

bool overlays_note(struct overlays *overlays, const struct segment *segment) {
    if (!is_from_client(segment))
        return false;
    uint64_t hash = keyed_address(&public_hash_key, &segment->source);
    uint32_t address = (uint32_t)(hash >> 32) | 1;
    __auto_type kept = &overlays->kept[hash % ADDRESSES_KEPT];
    bool known = kept->address == address;
    bool overlaps = known && kept->id != OVERLAPS && kept->id != segment->overlay;
    if (overlaps || !known)
        kept->id = overlaps ? OVERLAPS : segment->overlay;
    kept->address = address;
    return overlaps;
}
