/* One libpcap handle: one thread's share of one interface. That thread only, once it has started,
 * except for `counts`. */
#pragma once
#include <stdatomic.h>

#include "sensor/network/flows/flows.h"

/* The kernel holds a packet back for up to twice this while it waits for a block to fill. */
enum { RING_BLOCK_WAIT_MS = 20 };

struct ring_counts {
    _Atomic uint64_t packets;
    _Atomic uint64_t kernel_drops;    /* the ring was full */
    _Atomic uint64_t interface_drops; /* by the card; the same on every ring of an interface */
};

struct ring {
    struct pcap *pcap;
    const char *interface;
    uint32_t link;
    int socket;
    bool broken;      /* the interface was removed */
    nanos skip_until; /* earlier packets reached every ring of the group */
    uint64_t packets;
    uint32_t last_kernel_drops, last_interface_drops; /* libpcap's totals wrap */
    struct ring_counts counts;
};

/* `packet` is valid only during the call. */
typedef void packet_fn(void *context, const struct packet *packet);

/* `interface` must outlive the ring. `filter` may be NULL. Close the ring after a failure too. */
MUST_USE bool ring_open(struct ring *ring, const char *interface, const char *filter, uint64_t size,
                        struct error *error);
void ring_close(struct ring *ring); /* accepts a zeroed ring */
/* Hands out up to `limit` waiting packets where they lie, and returns how many. Never waits. */
size_t ring_read(struct ring *ring, size_t limit, packet_fn *each, void *context);
/* A copy of the next waiting packet, valid until the next call. */
bool ring_next(struct ring *ring, struct packet *out);
void ring_publish_counts(struct ring *ring);
