/* The kernel's walk to the innermost TCP or UDP header. It knows fewer layers than parsers/packet:
 * VLAN tags, and one GRE, ERSPAN, VXLAN, Geneve or IP-in-IP tunnel. It passes what it cannot read.
 */
#pragma once
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/in.h>
#include <stdbool.h>

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#define INLINE static __always_inline

enum { GRE_CHECKSUM = 0x8000, GRE_KEY = 0x2000, GRE_SEQUENCE = 0x1000 };
enum { PORT_VXLAN = 4789, PORT_GENEVE = 6081, PORT_VXLAN_LINUX = 8472 };
enum { IPV4_MORE_FRAGMENTS = 0x2000, IPV4_OFFSET = 0x1fff, IPV4_SIZE = 20, UDP_SIZE = 8 };

struct frame {
    void *context;
    bool xdp;     /* known at compile time */
    __u32 at;     /* the offset of the next header */
    __u32 length; /* from offset 0 */
    __u16 type;   /* the EtherType of what is there */
};

struct headers {
    __u64 ips[2][2];  /* source, then destination; IPv4 in its mapped form */
    __u32 length;     /* of the transport's header and payload */
    __u8 transport;   /* 0 for a fragment other than the first */
    bool fragmentary; /* the first of several fragments */
    union {
        __be16 ports[2];
        struct {
            __be16 ports[2];
            __be32 sequence, acknowledged;
            __u8 words, flags;
        } tcp;
        struct {
            __be16 ports[2], length, checksum;
            __u8 payload[6];
        } udp;
    };
};

enum { TRANSPORT_BYTES_READ = 14 };

INLINE bool load(const struct frame *frame, __u32 offset, void *into, __u32 size) {
    return frame->xdp ? bpf_xdp_load_bytes(frame->context, frame->at + offset, into, size) == 0
                      : bpf_skb_load_bytes(frame->context, frame->at + offset, into, size) == 0;
}

/* For a header of `size` bytes that ends with an EtherType. */
INLINE bool skip_link_header(struct frame *frame, __u32 size) {
    __be16 type;
    if (!load(frame, size - sizeof type, &type, sizeof type))
        return false;
    frame->type = bpf_ntohs(type);
    frame->at += size;
    return true;
}

INLINE bool skip_vlan_tag(struct frame *frame) {
    return (frame->type != ETH_P_8021Q && frame->type != ETH_P_8021AD) ||
           skip_link_header(frame, 4);
}

/* The bytes of ::ffff:a.b.c.d, as the processor reads them in one word. */
INLINE void set_v4(__u64 *ip, __be32 address) {
    ip[0] = 0;
    ip[1] = bpf_cpu_to_be64(0xffffULL << 32 | bpf_ntohl(address));
}

INLINE void read_transport(const struct frame *frame, struct headers *out) {
    if (!load(frame, 0, out->ports, TRANSPORT_BYTES_READ))
        out->transport = 0;
}

/* A length of 0, as segmentation offload leaves it, means the rest of the frame. */
INLINE bool read_ipv4(struct frame *frame, struct headers *out) {
    struct {
        __u8 version, service;
        __be16 length, id, fragment;
        __u8 hops, transport;
        __be16 checksum;
        __be32 ips[2];
        __u8 next[TRANSPORT_BYTES_READ]; /* in the same call, as options are rare */
    } __attribute__((packed, aligned(4))) ip;
    if (!load(frame, 0, &ip, IPV4_SIZE + sizeof ip.next) || ip.version < 0x45 || ip.version > 0x4f)
        return false;
    __u32 size = (ip.version & 0x0fU) * 4, fragment = bpf_ntohs(ip.fragment);
    set_v4(out->ips[0], ip.ips[0]);
    set_v4(out->ips[1], ip.ips[1]);
    out->length = (ip.length ? bpf_ntohs(ip.length) : frame->length - frame->at) - size;
    out->transport = fragment & IPV4_OFFSET ? 0 : ip.transport;
    out->fragmentary |= (fragment & IPV4_MORE_FRAGMENTS) != 0;
    frame->at += size;
    if (size == IPV4_SIZE)
        __builtin_memcpy(out->ports, ip.next, sizeof ip.next);
    else
        read_transport(frame, out);
    return true;
}

INLINE bool read_ipv6(struct frame *frame, struct headers *out) {
    struct {
        __u8 version, flow[3];
        __be16 length;
        __u8 transport, hops;
        __u64 ips[2][2];
    } ip;
    if (!load(frame, 0, &ip, sizeof ip) || ip.version >> 4 != 6)
        return false;
    __builtin_memcpy(out->ips, ip.ips, sizeof ip.ips);
    frame->at += sizeof ip;
    out->length = ip.length ? bpf_ntohs(ip.length) : frame->length - frame->at;
    out->transport = ip.transport;
    read_transport(frame, out);
    return true;
}

INLINE bool read_ip(struct frame *frame, struct headers *out) {
    if (!skip_vlan_tag(frame))
        return false;
    if (!skip_vlan_tag(frame)) /* the inner one of two */
        return false;
    return frame->type == ETH_P_IP ? read_ipv4(frame, out)
                                   : frame->type == ETH_P_IPV6 && read_ipv6(frame, out);
}

/* RFC 2890 and draft-foschiano-erspan. */
INLINE bool enter_gre(struct frame *frame, __u32 flags, __u16 type) {
    if (flags & ~(__u32)(GRE_CHECKSUM | GRE_KEY | GRE_SEQUENCE))
        return false;
    frame->at += 4 + (flags & GRE_CHECKSUM ? 4 : 0) + (flags & GRE_KEY ? 4 : 0) +
                 (flags & GRE_SEQUENCE ? 4 : 0);
    frame->type = type;
    if (type == ETH_P_ERSPAN) {
        frame->at += flags & GRE_SEQUENCE ? 8 : 0; /* type I has no header */
    } else if (type == ETH_P_ERSPAN2) {
        __be16 last;
        if (!load(frame, 10, &last, sizeof last) || (bpf_ntohs(last) & 0x7c00))
            return false;
        frame->at += bpf_ntohs(last) & 1 ? 20 : 12;
    } else if (type != ETH_P_TEB) {
        return true;
    }
    return skip_link_header(frame, ETH_HLEN);
}

/* RFC 7348 and 8926. A DNS or QUIC reply goes to whatever port the client chose. */
INLINE bool enter_udp_tunnel(struct frame *frame, const struct headers *outer) {
    __u16 from = bpf_ntohs(outer->ports[0]), to = bpf_ntohs(outer->ports[1]);
    const __u8 *header = outer->udp.payload;
    if (from == 53 || from == 443)
        return false;
    if ((to == PORT_VXLAN || to == PORT_VXLAN_LINUX) && (header[0] & 0x0c) == 0x08) {
        frame->at += UDP_SIZE + 8;
        return skip_link_header(frame, ETH_HLEN);
    }
    if (to != PORT_GENEVE || header[0] >> 6)
        return false;
    frame->at += UDP_SIZE + 8 + 4U * header[0];
    frame->type = (__u16)(header[2] << 8 | header[3]);
    return frame->type != ETH_P_TEB || skip_link_header(frame, ETH_HLEN);
}

INLINE bool enter_tunnel(struct frame *frame, const struct headers *outer) {
    switch (outer->transport) {
    case IPPROTO_UDP:
        return enter_udp_tunnel(frame, outer);
    case IPPROTO_GRE:
        return enter_gre(frame, bpf_ntohs(outer->ports[0]), bpf_ntohs(outer->ports[1]));
    case IPPROTO_IPIP:
    case IPPROTO_IPV6:
        frame->type = outer->transport == IPPROTO_IPIP ? ETH_P_IP : ETH_P_IPV6;
        return true;
    default:
        return false;
    }
}

/* False if there is no IP header. Leaves the frame at the transport's header. */
INLINE bool read_headers(struct frame *frame, struct headers *out) {
    out->fragmentary = false;
    if (!read_ip(frame, out))
        return false;
    if (enter_tunnel(frame, out) && !read_ip(frame, out))
        out->transport = 0;
    return true;
}
