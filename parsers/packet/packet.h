/* From a captured frame, through any tags and tunnels, to the innermost TCP or UDP payload. */
#pragma once
#include "parsers/base/cursor.h"
#include "parsers/base/ip.h"

enum { TCP_FIN = 0x01, TCP_SYN = 0x02, TCP_RST = 0x04, TCP_ACK = 0x10 };
enum { PACKET_LAYERS_MAX = 24 }; /* link, IP and tunnel headers in one frame */

enum packet_status {
    PACKET_SEGMENT,
    PACKET_FRAGMENT,
    PACKET_OTHER_TRANSPORT, /* IP, but neither TCP nor UDP */
    PACKET_NOT_IP,
    PACKET_UNKNOWN_LINK,
    PACKET_MALFORMED, /* or cut off inside its headers */
};

enum packet_oddity {
    PACKET_TUNNELLED = 1 << 0,
    PACKET_ZERO_LENGTH = 1 << 1,  /* IP length 0, as segmentation offload leaves it */
    PACKET_BAD_CHECKSUM = 1 << 2, /* of an IPv4 header or a TCP SYN; no other is checked */
    PACKET_OVERLAY = 1 << 3,      /* in VXLAN or Geneve, so `overlay` is set */
};

/* A TCP segment or a UDP datagram. Of a fragment, the ports and TCP's fields are not set. */
struct segment {
    struct ip source, destination;
    const uint8_t *payload;
    uint32_t captured, length; /* of the payload; `length` is its size on the wire */
    uint32_t sequence, acknowledged;
    uint32_t ip_id;
    uint32_t overlay; /* the innermost virtual network's id */
    uint16_t source_port, destination_port;
    uint16_t checksum;
    uint16_t vlan; /* the sum of its tags, each counted from 1 */
    uint16_t fragment_offset;
    bool more_fragments;
    uint8_t transport, tcp_flags, oddities;
};

static inline struct cursor segment_payload(const struct segment *segment) {
    return cursor_of(segment->payload, segment->captured);
}

/* `link` is a LINKTYPE_ number, and `missing` the bytes that the capture cut off. `out` points into
 * `frame`. Its addresses are set with the first three statuses, and its oddities always. It takes
 * no cursor, which would be passed through memory and stall each call. */
MUST_USE enum packet_status packet_decode(uint32_t link, const uint8_t *frame, size_t captured,
                                          size_t missing, struct segment *out);
/* Goes on from a fragment whose payload is now the whole datagram's. */
MUST_USE enum packet_status packet_decode_joined(struct segment *segment);
/* Whether a datagram to this port may have a packet inside. */
bool packet_is_tunnel_port(uint16_t port);
