/* The walk through a frame's headers, with the layers that nearly every packet has. */
#include <endian.h>

#include "parsers/packet/layers.h"

enum ip_protocol {
    IP_HOP_BY_HOP = 0,
    IP_IN_IP = 4,
    IP_V6_IN_IP = 41,
    IP_ROUTING = 43,
    IP_FRAGMENT = 44,
    IP_GRE = 47,
    IP_AUTHENTICATION = 51,
    IP_DESTINATION_OPTIONS = 60,
    IP_ETHERIP = 97,
    IP_MPLS = 137,
    IP_ETHERNET = 143,
};

enum { ETHERNET_SIZE = 14, IPV4_SIZE = 20, IPV6_SIZE = 40, TCP_SIZE = 20, UDP_SIZE = 8 };
enum { IPV4_MORE_FRAGMENTS = 0x2000, IPV4_OFFSET = 0x1fff };

/* The common layers are inlined, so that their walk stays in registers. */
#define COMMON static inline __attribute__((always_inline))

struct walk {
    struct cursor rest;
    size_t missing; /* what the capture cut off the end of `rest` */
};

COMMON uint64_t add_words(const uint8_t *at, size_t size) {
    uint64_t sum = 0;
    for (uint32_t word; size >= sizeof word; at += sizeof word, size -= sizeof word) {
        memcpy(&word, at, sizeof word);
        sum += word;
    }
    return sum;
}

/* RFC 1071: ones' complement addition is addition modulo 65535, in either byte order. */
COMMON bool checksum_holds(uint64_t sum) {
    return sum % UINT16_MAX == 0;
}

/* Applies a header's length field, which drops Ethernet's padding. */
COMMON void limit_to(struct walk *walk, size_t size) {
    walk->missing = size > walk->rest.left ? size - walk->rest.left : 0;
    walk->rest.left = MIN(walk->rest.left, size);
}

COMMON enum layer end_with(enum layer status, const struct walk *walk, struct segment *out) {
    out->payload = walk->rest.at;
    out->captured = (uint32_t)walk->rest.left;
    out->length = (uint32_t)(walk->rest.left + walk->missing);
    return status;
}

/* A first fragment that was cut short can never be joined, so it is read as far as it goes. */
COMMON enum layer read_fragment(const struct walk *walk, uint32_t offset, bool more,
                                struct segment *out) {
    if (offset == 0 && (!more || walk->missing))
        return LAYER_TRANSPORT;
    out->fragment_offset = (uint16_t)offset;
    out->more_fragments = more;
    return end_with(LAYER_FRAGMENT, walk, out);
}

COMMON bool is_ip(uint16_t ether_type) {
    return ether_type == ETHER_IPV4 || ether_type == ETHER_IPV6;
}

static enum layer read_ethernet(struct walk *walk, struct segment *out) {
    struct cursor header = cursor_take(&walk->rest, ETHERNET_SIZE);
    if (header.overrun)
        return LAYER_MALFORMED;
    uint16_t type = big16(header.at + 12);
    if (is_ip(type))
        return LAYER_IP;
    return link_read_type(type, &walk->rest, &out->vlan);
}

/* Written in the halves that hashes read, since a load stalls on narrower stores. */
COMMON void set_v4(struct ip *ip, const uint8_t *four) {
    uint64_t low = htobe64((uint64_t)0xffff << 32 | big32(four));
    memset(ip->bytes, 0, sizeof low);
    memcpy(ip->bytes + sizeof low, &low, sizeof low);
}

/* RFC 791. */
COMMON enum layer read_ipv4(struct walk *walk, struct segment *out) {
    size_t size = (size_t)(walk->rest.at[0] & 0x0f) * 4;
    const uint8_t *header = cursor_take(&walk->rest, size).at;
    if (size < IPV4_SIZE || walk->rest.overrun)
        return LAYER_MALFORMED;
    size_t total = big16(header + 2);
    if (total >= size)
        limit_to(walk, total - size);
    else if (total == 0)
        out->oddities |= PACKET_ZERO_LENGTH;
    else
        return LAYER_MALFORMED;
    uint64_t sum = add_words(header, IPV4_SIZE);
    if (size > IPV4_SIZE)
        sum += add_words(header + IPV4_SIZE, size - IPV4_SIZE);
    out->oddities |= checksum_holds(sum) ? 0 : PACKET_BAD_CHECKSUM;
    set_v4(&out->source, header + 12);
    set_v4(&out->destination, header + 16);
    out->ip_id = big16(header + 4);
    out->transport = header[9];
    uint32_t fragment = big16(header + 6);
    return read_fragment(walk, (fragment & IPV4_OFFSET) * 8, fragment & IPV4_MORE_FRAGMENTS, out);
}

/* RFC 8200. */
COMMON enum layer read_ipv6(struct walk *walk, struct segment *out) {
    struct cursor header = cursor_take(&walk->rest, IPV6_SIZE);
    if (header.overrun)
        return LAYER_MALFORMED;
    if (big16(header.at + 4))
        limit_to(walk, big16(header.at + 4));
    else if (walk->rest.left)
        out->oddities |= PACKET_ZERO_LENGTH;
    out->source = ip_from_v6(header.at + 8);
    out->destination = ip_from_v6(header.at + 24);
    out->ip_id = 0;
    out->transport = header.at[6];
    return LAYER_TRANSPORT;
}

COMMON enum layer read_ip(struct walk *walk, struct segment *out) {
    unsigned version = walk->rest.left ? walk->rest.at[0] >> 4 : 0;
    if (version == 4)
        return read_ipv4(walk, out);
    return version == 6 ? read_ipv6(walk, out) : LAYER_MALFORMED;
}

/* The mapped form of an IPv4 address adds only 0xffff, which changes no such sum. */
static bool syn_checksum_holds(const uint8_t *header, size_t size, const struct segment *segment) {
    const uint8_t rest_of_pseudo_header[] = {0, TRANSPORT_TCP, 0, (uint8_t)size};
    return checksum_holds(add_words(header, size) + add_words(segment->source.bytes, 16) +
                          add_words(segment->destination.bytes, 16) +
                          add_words(rest_of_pseudo_header, 4));
}

/* RFC 9293 section 3.1. A short snap length may end inside the options. */
COMMON enum layer read_tcp(struct walk *walk, struct segment *out) {
    size_t whole = walk->rest.left + walk->missing;
    if (walk->rest.left < TCP_SIZE)
        return LAYER_MALFORMED;
    size_t size = (size_t)(walk->rest.at[12] >> 4) * 4;
    if (size < TCP_SIZE || size > whole)
        return LAYER_MALFORMED;
    struct cursor header = cursor_take(&walk->rest, MIN(size, walk->rest.left));
    walk->missing -= size - header.left;
    out->source_port = big16(header.at);
    out->destination_port = big16(header.at + 2);
    out->sequence = big32(header.at + 4);
    out->acknowledged = big32(header.at + 8);
    out->tcp_flags = header.at[13];
    out->checksum = big16(header.at + 16);
    bool checked = ((out->tcp_flags & TCP_SYN) != 0) & (header.left == whole) &
                   !(out->oddities & PACKET_BAD_CHECKSUM);
    if (checked && !syn_checksum_holds(header.at, header.left, out))
        out->oddities |= PACKET_BAD_CHECKSUM;
    return end_with(LAYER_SEGMENT, walk, out);
}

/* RFC 768. */
COMMON enum layer read_udp(struct walk *walk, struct segment *out) {
    struct cursor header = cursor_take(&walk->rest, UDP_SIZE);
    if (header.overrun)
        return LAYER_MALFORMED;
    if (big16(header.at + 4) >= UDP_SIZE)
        limit_to(walk, big16(header.at + 4) - (size_t)UDP_SIZE);
    out->source_port = big16(header.at);
    out->destination_port = big16(header.at + 2);
    out->checksum = big16(header.at + 6);
    out->sequence = out->acknowledged = 0;
    out->tcp_flags = 0;
    return end_with(LAYER_SEGMENT, walk, out);
}

static enum layer read_extension(struct walk *walk, struct segment *out) {
    uint8_t kind = out->transport;
    out->transport = (uint8_t)cursor_uint(&walk->rest, 1);
    size_t units = cursor_uint(&walk->rest, 1);
    if (kind != IP_FRAGMENT) {
        cursor_take(&walk->rest, 6 + units * (kind == IP_AUTHENTICATION ? 4 : 8));
        return walk->rest.overrun ? LAYER_MALFORMED : LAYER_TRANSPORT;
    }
    uint32_t place = cursor_uint(&walk->rest, 2);
    out->ip_id = cursor_uint(&walk->rest, 4);
    return walk->rest.overrun ? LAYER_MALFORMED : read_fragment(walk, place & ~7U, place & 1, out);
}

static enum layer tunnelled(enum layer next, struct segment *out) {
    out->oddities |= PACKET_TUNNELLED;
    return next;
}

static enum layer read_rare_protocol(struct walk *walk, struct segment *out) {
    switch (out->transport) {
    case IP_HOP_BY_HOP:
    case IP_ROUTING:
    case IP_FRAGMENT:
    case IP_AUTHENTICATION:
    case IP_DESTINATION_OPTIONS:
        return read_extension(walk, out);
    case IP_IN_IP:
    case IP_V6_IN_IP:
        return tunnelled(LAYER_IP, out);
    case IP_GRE:
        return tunnelled(tunnel_read_gre(&walk->rest, &out->vlan), out);
    case IP_MPLS:
        return tunnelled(link_read_type(ETHER_MPLS, &walk->rest, &out->vlan), out);
    case IP_ETHERIP:
        cursor_take(&walk->rest, 2);
        return tunnelled(LAYER_ETHERNET, out);
    case IP_ETHERNET:
        return tunnelled(LAYER_ETHERNET, out);
    default:
        return LAYER_OTHER_TRANSPORT;
    }
}

/* Stops at the first TCP or UDP header. */
static enum layer walk_from(enum layer layer, struct walk walk, struct segment *out) {
    for (int layers = 0; layers < PACKET_LAYERS_MAX; layers++) {
        if (layer == LAYER_ETHERNET)
            layer = read_ethernet(&walk, out);
        if (layer == LAYER_IP)
            layer = read_ip(&walk, out);
        if (layer == LAYER_TRANSPORT && out->transport == TRANSPORT_TCP)
            return read_tcp(&walk, out);
        if (layer == LAYER_TRANSPORT && out->transport == TRANSPORT_UDP)
            return read_udp(&walk, out);
        if (layer == LAYER_TRANSPORT)
            layer = read_rare_protocol(&walk, out);
        else if (layer == LAYER_PPP)
            layer = link_read_ppp(&walk.rest);
        else if (layer != LAYER_ETHERNET)
            return layer;
    }
    return LAYER_MALFORMED;
}

/* A DNS or QUIC reply goes to whatever port the client chose. */
COMMON bool may_be_tunnel(enum layer status, const struct segment *segment) {
    if (status != LAYER_SEGMENT || segment->transport != TRANSPORT_UDP)
        return false;
    uint16_t port = segment->destination_port;
    return port >= PORT_GTP_U && port <= PORT_TZSP && segment->source_port != 53 &&
           segment->source_port != 443;
}

/* Only a port suggests these tunnels, so a datagram with no sense inside stays a datagram. */
static __attribute__((noinline)) enum layer enter_udp_tunnels(struct segment *out) {
    enum layer status = LAYER_SEGMENT;
    for (int layers = 0; layers < PACKET_LAYERS_MAX && may_be_tunnel(status, out); layers++) {
        struct walk walk = {segment_payload(out), out->length - out->captured};
        uint16_t vlan = out->vlan;
        enum layer first = tunnel_read_udp(out->destination_port, &walk.rest, &vlan);
        if (first == LAYER_SEGMENT)
            break;
        struct segment inner = *out;
        inner.vlan = vlan;
        if (tunnel_has_network_id(out->destination_port)) {
            inner.overlay = big32(out->payload + 4) >> 8;
            inner.oddities |= PACKET_OVERLAY;
        }
        status = walk_from(tunnelled(first, &inner), walk, &inner);
        if (status == LAYER_MALFORMED)
            return LAYER_SEGMENT;
        *out = inner;
    }
    return status;
}

COMMON enum packet_status look_into_udp(enum layer status, struct segment *out) {
    return (enum packet_status)(may_be_tunnel(status, out) ? enter_udp_tunnels(out) : status);
}

static __attribute__((noinline)) enum packet_status decode_any(uint32_t link, const uint8_t *frame,
                                                               size_t captured, size_t missing,
                                                               struct segment *out) {
    struct walk walk = {cursor_of(frame, captured), missing};
    enum layer first = link_read(link, &walk.rest, &out->vlan);
    return look_into_udp(walk_from(first, walk, out), out);
}

/* Nearly every packet is TCP or UDP in IP in Ethernet, which needs no loop. */
enum packet_status packet_decode(uint32_t link, const uint8_t *frame, size_t captured,
                                 size_t missing, struct segment *out) {
    out->vlan = 0;
    out->oddities = 0;
    struct walk walk = {cursor_of(frame, captured), missing};
    const uint8_t *header = cursor_take(&walk.rest, ETHERNET_SIZE).at;
    if (link == LINK_ETHERNET && !walk.rest.overrun && is_ip(big16(header + 12)) &&
        read_ip(&walk, out) == LAYER_TRANSPORT) {
        if (out->transport == TRANSPORT_TCP)
            return (enum packet_status)read_tcp(&walk, out);
        if (out->transport == TRANSPORT_UDP)
            return look_into_udp(read_udp(&walk, out), out);
    }
    return decode_any(link, frame, captured, missing, out);
}

enum packet_status packet_decode_joined(struct segment *segment) {
    struct walk walk = {segment_payload(segment), 0};
    return look_into_udp(walk_from(LAYER_TRANSPORT, walk, segment), segment);
}
