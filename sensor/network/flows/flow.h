/* What is kept of one connection. Times in 32 bits are seconds since the epoch. */
#pragma once
#include "parsers/base/ip.h"
#include "sensor/network/flows/stream.h"

enum side { CLIENT, SERVER };

enum flow_stage {
    STAGE_MESSAGE, /* a message starts at the client's next byte, or its next datagram */
    STAGE_SEARCH,  /* one may start at any segment, as after STARTTLS or a gap */
    STAGE_CHUNKS,  /* inside a chunked HTTP body */
    STAGE_HTTP2,
    STAGE_QUIC_HANDSHAKE, /* named; another connection may follow on the same ports */
    STAGE_DONE,
};

/* The low bits are those of `enum observation_flag`. Each SIDE_ flag is the client's, and the bit
 * above it is the server's. */
enum flow_flag {
    PUBLIC_FLAGS = (1 << 8) - 1,
    SIDE_SEEN = 1 << 8,
    SIDE_NUMBERED = 1 << 10, /* `next` is set */
    SIDE_FINISHED = 1 << 12,
    FLOW_OPENED = 1 << 14, /* its SYN or SYN-ACK was seen, so the client is certain */
    FLOW_ACKED = 1 << 15,  /* so both sides have sent packets, whether or not they were seen */
    FLOW_NAMED = 1 << 16,  /* or its hello hides the name */
    FLOW_REPORTED = 1 << 17,
    FLOW_CHANGED = 1 << 18, /* since it was last reported */
    FLOW_METERED = 1 << 19,
    FLOW_OF_PROVIDER = 1 << 20,
    FLOW_AWAITS_PROXY = 1 << 21,
    FLOW_NO_DATABASE = 1 << 22,
    FLOW_VLAN_MISMATCH = 1 << 23,
    FLOW_HAS_DATA = 1 << 24,
    FLOW_TIMED = 1 << 25,
    FLOW_BYPASSED = 1 << 26, /* it holds an entry in the kernel's table */
    FLOW_NEVER_BYPASSED = 1 << 27,
};

/* Two cache lines. */
struct flow {
    struct ip ips[2];
    uint16_t ports[2];
    uint8_t transport; /* 0 in a free place */
    uint8_t stage, protocol;
    uint8_t probes; /* the client's segments that started nothing, counted up to 255 */
    uint32_t flags;
    uint32_t last_heard;
    uint32_t next[2]; /* TCP: the sequence number to come; UDP: a digest of the last datagram */
    uint16_t signature[2]; /* TCP: a digest of the last header */
    uint16_t vlan;
    uint16_t due; /* the low bits of its timer, with FLOW_TIMED */

    uint64_t bytes[2];
    struct packet_ref first;
    uint32_t missing;        /* bytes that the sequence numbers show and the capture does not */
    uint32_t start, read_at; /* sequence numbers: the client's first byte, and the next to read */
    uint32_t last_name;      /* a digest of what was last reported */
    struct extra *extra;     /* NULL unless it is buffered or metered */
};

_Static_assert(sizeof(struct flow) == 128, "a packet should touch two cache lines of its flow");

static inline bool side_has(const struct flow *flow, enum side side, uint32_t side_flag) {
    return flow->flags & side_flag << side;
}

static inline uint32_t on_both_sides(uint32_t side_flag) {
    return side_flag << CLIENT | side_flag << SERVER;
}

static inline bool both_sides_have(const struct flow *flow, uint32_t side_flag) {
    return (flow->flags & on_both_sides(side_flag)) == on_both_sides(side_flag);
}
