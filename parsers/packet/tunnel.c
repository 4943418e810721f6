/* The tunnels that mirrors and overlay networks put around traffic. */
#include "parsers/packet/layers.h"

enum { GRE_CHECKSUM = 0x8000, GRE_ROUTING = 0x4000, GRE_KEY = 0x2000, GRE_SEQUENCE = 0x1000 };
enum { GRE_ACKNOWLEDGMENT = 0x0080, GRE_VERSION = 0x0007 };
enum { ETHER_ERSPAN = 0x88be, ETHER_ERSPAN_3 = 0x22eb };
enum { ERSPAN_3_SUBHEADER = 0x0001, ERSPAN_3_FRAME_TYPE = 0x7c00, ERSPAN_3_IP = 0x0800 };
enum { VXLAN_HAS_ID = 0x08, VXLAN_HAS_PROTOCOL = 0x04 };
enum { GTP_VERSION_1 = 0x30, GTP_EXTENDED = 0x04, GTP_OPTIONS = 0x07, GTP_USER_DATA = 0xff };
enum { TZSP_PADDING = 0, TZSP_END = 1 };

/* draft-foschiano-erspan section 4.3. */
static enum layer read_erspan_3(struct cursor *frame) {
    cursor_take(frame, 10);
    uint32_t flags = cursor_uint(frame, 2);
    cursor_take(frame, flags & ERSPAN_3_SUBHEADER ? 8 : 0);
    return (flags & ERSPAN_3_FRAME_TYPE) == ERSPAN_3_IP ? LAYER_IP : LAYER_ETHERNET;
}

/* RFC 2784 and 2890, and PPTP's version of RFC 2637. */
enum layer tunnel_read_gre(struct cursor *frame, uint16_t *vlan) {
    uint32_t flags = cursor_uint(frame, 2), type = cursor_uint(frame, 2);
    if (flags & GRE_ROUTING || (flags & GRE_VERSION) > 1)
        return LAYER_MALFORMED;
    uint32_t words = GRE_CHECKSUM | GRE_KEY | GRE_SEQUENCE;
    words |= flags & GRE_VERSION ? GRE_ACKNOWLEDGMENT : 0;
    cursor_take(frame, 4 * (size_t)__builtin_popcount(flags & words));
    if (type == ETHER_ERSPAN_3)
        return read_erspan_3(frame);
    if (type != ETHER_ERSPAN)
        return link_read_type(type, frame, vlan);
    cursor_take(frame, flags & GRE_SEQUENCE ? 8 : 0); /* type I has no header */
    return LAYER_ETHERNET;
}

/* RFC 7348, with the group policy and generic protocol extensions. */
static enum layer read_vxlan(struct cursor *frame) {
    struct cursor header = cursor_take(frame, 8);
    if (header.overrun || !(header.at[0] & VXLAN_HAS_ID) || header.at[7])
        return LAYER_SEGMENT;
    bool ip = header.at[0] & VXLAN_HAS_PROTOCOL && (header.at[3] == 1 || header.at[3] == 2);
    return ip ? LAYER_IP : LAYER_ETHERNET;
}

/* RFC 8926. */
static enum layer read_geneve(struct cursor *frame, uint16_t *vlan) {
    struct cursor header = cursor_take(frame, 8);
    if (header.overrun || header.at[0] >> 6)
        return LAYER_SEGMENT;
    cursor_take(frame, 4 * (size_t)header.at[0]);
    enum layer next = link_read_type(big16(header.at + 2), frame, vlan);
    return next == LAYER_NOT_IP ? LAYER_SEGMENT : next;
}

/* 3GPP TS 29.281 section 5. */
static enum layer read_gtp(struct cursor *frame) {
    struct cursor header = cursor_take(frame, 8);
    if (header.overrun || (header.at[0] & 0xf0) != GTP_VERSION_1 || header.at[1] != GTP_USER_DATA)
        return LAYER_SEGMENT;
    uint32_t next = header.at[0] & GTP_OPTIONS ? cursor_uint(frame, 4) & 0xff : 0;
    while (next && header.at[0] & GTP_EXTENDED) {
        size_t words = cursor_uint(frame, 1);
        if (words == 0)
            return LAYER_SEGMENT;
        cursor_take(frame, 4 * words - 2);
        next = cursor_uint(frame, 1);
    }
    return LAYER_IP;
}

/* Version 1, a received packet, Ethernet; then tagged fields. MikroTik routers mirror this way. */
static enum layer read_tzsp(struct cursor *frame) {
    if (cursor_uint(frame, 4) != 0x01000001)
        return LAYER_SEGMENT;
    for (uint32_t tag; (tag = cursor_uint(frame, 1)) != TZSP_END && !frame->overrun;)
        if (tag != TZSP_PADDING)
            cursor_sized(frame, 1);
    return LAYER_ETHERNET;
}

enum layer tunnel_read_udp(uint16_t port, struct cursor *frame, uint16_t *vlan) {
    switch (port) {
    case PORT_VXLAN:
    case PORT_VXLAN_GPE:
    case PORT_VXLAN_LINUX:
        return read_vxlan(frame);
    case PORT_GENEVE:
        return read_geneve(frame, vlan);
    case PORT_GTP_U:
        return read_gtp(frame);
    case PORT_GRE:
        return tunnel_read_gre(frame, vlan);
    case PORT_MPLS:
        return link_read_type(ETHER_MPLS, frame, vlan);
    case PORT_TZSP:
        return read_tzsp(frame);
    default:
        return LAYER_SEGMENT;
    }
}

bool tunnel_has_network_id(uint16_t port) {
    return port == PORT_VXLAN || port == PORT_VXLAN_GPE || port == PORT_VXLAN_LINUX ||
           port == PORT_GENEVE;
}

bool packet_is_tunnel_port(uint16_t port) {
    return tunnel_has_network_id(port) || port == PORT_GTP_U || port == PORT_GRE ||
           port == PORT_MPLS || port == PORT_TZSP;
}
