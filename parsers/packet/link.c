/* Link layers (tcpdump.org/linktypes), tags and labels. */
#include "parsers/packet/layers.h"

enum link_type {
    LINK_NULL = 0,
    LINK_PPP = 9,
    LINK_RAW_BSD = 12,
    LINK_RAW_OPENBSD = 14,
    LINK_PPP_HDLC = 50,
    LINK_PPPOE = 51,
    LINK_RAW = 101,
    LINK_CISCO_HDLC = 104,
    LINK_LOOP = 108,
    LINK_COOKED = 113,
    LINK_PPP_WITH_DIRECTION = 204,
    LINK_IPV4 = 228,
    LINK_IPV6 = 229,
    LINK_NFLOG = 239,
    LINK_COOKED_2 = 276,
};

enum ether_type {
    ETHER_LONGEST_FRAME = 1500, /* up to here the field is an 802.3 length */
    ETHER_VLAN = 0x8100,
    ETHER_PPP = 0x880b,
    ETHER_MPLS_MULTICAST = 0x8848,
    ETHER_PPPOE = 0x8864,
    ETHER_SERVICE_VLAN = 0x88a8,
    ETHER_BRIDGE_TAG = 0x893f, /* 802.1BR, the standard form of VN-Tag */
    ETHER_VN_TAG = 0x8926,
    ETHER_OLD_SERVICE_VLAN = 0x9100,
};

enum { PPP_IPV4 = 0x21, PPP_IPV6 = 0x57, PPP_MPLS = 0x281 };
enum { MPLS_BOTTOM = 0x100, NFLOG_PAYLOAD = 9, PPPOE_HEADER_SIZE = 6 };

static enum layer skip_to(enum layer next, struct cursor *frame, size_t size) {
    return cursor_take(frame, size).overrun ? LAYER_MALFORMED : next;
}

/* RFC 3032. Nothing names what follows the labels, so its first four bits decide (RFC 4928). */
static enum layer read_labels(struct cursor *frame) {
    while (!(cursor_uint(frame, 4) & MPLS_BOTTOM) && !frame->overrun)
        continue;
    if (frame->left == 0)
        return LAYER_MALFORMED;
    unsigned version = frame->at[0] >> 4;
    if (version == 4 || version == 6)
        return LAYER_IP;
    /* A pseudowire's control word starts with zeros, but so do many Ethernet addresses. */
    bool bare =
        frame->left >= 15 && ((big16(frame->at + 12) == ETHER_IPV4 && frame->at[14] == 0x45) ||
                              (big16(frame->at + 12) == ETHER_IPV6 && frame->at[14] >> 4 == 6));
    return skip_to(LAYER_ETHERNET, frame, version == 0 && !bare ? 4 : 0);
}

/* RFC 1661 and 1662. The address and control bytes, and the protocol's first, may be left out. */
enum layer link_read_ppp(struct cursor *frame) {
    if (frame->left >= 2 && frame->at[0] == 0xff && frame->at[1] == 0x03)
        cursor_take(frame, 2);
    uint32_t protocol = cursor_uint(frame, frame->left && frame->at[0] & 1 ? 1 : 2);
    if (frame->overrun)
        return LAYER_MALFORMED;
    if (protocol == PPP_MPLS)
        return read_labels(frame);
    return protocol == PPP_IPV4 || protocol == PPP_IPV6 ? LAYER_IP : LAYER_NOT_IP;
}

/* RFC 1042. */
static bool take_snap_header(struct cursor *frame) {
    return frame->left >= 8 && memcmp(cursor_take(frame, 6).at, "\xaa\xaa\x03\0\0\0", 6) == 0;
}

enum layer link_read_type(uint32_t type, struct cursor *frame, uint16_t *vlan) {
    for (; !frame->overrun; type = cursor_uint(frame, 2)) {
        switch (type) {
        case ETHER_IPV4:
        case ETHER_IPV6:
            return LAYER_IP;
        case ETHER_VLAN:
        case ETHER_SERVICE_VLAN:
        case ETHER_OLD_SERVICE_VLAN:
            *vlan = (uint16_t)(*vlan + (cursor_uint(frame, 2) & 0xfff) + 1);
            break;
        case ETHER_VN_TAG:
            cursor_take(frame, 4);
            break;
        case ETHER_BRIDGE_TAG:
            cursor_take(frame, 6);
            break;
        case ETHER_MPLS:
        case ETHER_MPLS_MULTICAST:
            return read_labels(frame);
        case ETHER_PPPOE:
            return skip_to(LAYER_PPP, frame, PPPOE_HEADER_SIZE);
        case ETHER_PPP:
            return LAYER_PPP;
        case ETHER_BRIDGED:
            return LAYER_ETHERNET;
        default:
            if (type > ETHER_LONGEST_FRAME || !take_snap_header(frame))
                return LAYER_NOT_IP;
        }
    }
    return LAYER_MALFORMED;
}

/* The address family is in the capturing host's byte order, and each system has its own for IPv6.
 */
static enum layer read_loopback(struct cursor *frame) {
    uint32_t family = cursor_uint(frame, 4);
    if (frame->overrun)
        return LAYER_MALFORMED;
    family = family > UINT16_MAX ? family >> 24 : family;
    bool ip =
        family == 2 || family == 10 || family == 23 || family == 24 || family == 28 || family == 30;
    return ip ? LAYER_IP : LAYER_NOT_IP;
}

/* Attributes are in the capturing host's byte order, which their small type numbers give away. */
static enum layer read_nflog(struct cursor *frame) {
    cursor_take(frame, 4);
    while (frame->left >= 4) {
        uint16_t size = (uint16_t)cursor_uint(frame, 2), type = (uint16_t)cursor_uint(frame, 2);
        if (type & 0x3f00) {
            size = __builtin_bswap16(size);
            type = __builtin_bswap16(type);
        }
        if (size < 4)
            return LAYER_MALFORMED;
        if (type == NFLOG_PAYLOAD) {
            frame->left = MIN(frame->left, size - 4U);
            return LAYER_IP;
        }
        cursor_take(frame, (size - 1U) & ~3U);
    }
    return frame->overrun ? LAYER_MALFORMED : LAYER_NOT_IP;
}

static enum layer read_typed(struct cursor *frame, size_t before, size_t after, uint16_t *vlan) {
    cursor_take(frame, before);
    uint32_t type = cursor_uint(frame, 2);
    cursor_take(frame, after);
    return link_read_type(type, frame, vlan);
}

static bool is_cisco_hdlc(struct cursor frame) {
    return frame.left && (frame.at[0] & 0x7f) == 0x0f;
}

enum layer link_read(uint32_t link, struct cursor *frame, uint16_t *vlan) {
    switch (link) {
    case LINK_ETHERNET:
        return LAYER_ETHERNET;
    case LINK_NULL:
    case LINK_LOOP:
        return read_loopback(frame);
    case LINK_PPP:
        return LAYER_PPP;
    case LINK_PPP_HDLC:
        return is_cisco_hdlc(*frame) ? read_typed(frame, 2, 0, vlan) : LAYER_PPP;
    case LINK_PPP_WITH_DIRECTION:
        return skip_to(LAYER_PPP, frame, 1);
    case LINK_PPPOE:
        return skip_to(LAYER_PPP, frame, PPPOE_HEADER_SIZE);
    case LINK_CISCO_HDLC:
        return read_typed(frame, 2, 0, vlan);
    case LINK_RAW:
    case LINK_RAW_BSD:
    case LINK_RAW_OPENBSD:
    case LINK_IPV4:
    case LINK_IPV6:
        return LAYER_IP;
    case LINK_COOKED:
        return read_typed(frame, 14, 0, vlan);
    case LINK_COOKED_2:
        return read_typed(frame, 0, 18, vlan);
    case LINK_NFLOG:
        return read_nflog(frame);
    default:
        return LAYER_UNKNOWN_LINK;
    }
}
