/* What the readers of this folder share. Each takes its header and says which layer follows. */
#pragma once
#include "parsers/packet/packet.h"

enum layer {
    /* The walk ends at these, which have the values of `enum packet_status`. */
    LAYER_SEGMENT = PACKET_SEGMENT,
    LAYER_FRAGMENT = PACKET_FRAGMENT,
    LAYER_OTHER_TRANSPORT = PACKET_OTHER_TRANSPORT,
    LAYER_NOT_IP = PACKET_NOT_IP,
    LAYER_UNKNOWN_LINK = PACKET_UNKNOWN_LINK,
    LAYER_MALFORMED = PACKET_MALFORMED,

    LAYER_ETHERNET,
    LAYER_PPP,
    LAYER_IP, /* either version */
    LAYER_TRANSPORT,
};

enum { LINK_ETHERNET = 1 };
enum { ETHER_IPV4 = 0x0800, ETHER_IPV6 = 0x86dd, ETHER_BRIDGED = 0x6558, ETHER_MPLS = 0x8847 };

enum tunnel_port {
    PORT_GTP_U = 2152,
    PORT_GRE = 4754,
    PORT_VXLAN = 4789,
    PORT_VXLAN_GPE = 4790,
    PORT_GENEVE = 6081,
    PORT_MPLS = 6635,
    PORT_VXLAN_LINUX = 8472,
    PORT_TZSP = 37008,
};

static inline uint16_t big16(const uint8_t *at) {
    return (uint16_t)(at[0] << 8 | at[1]);
}

static inline uint32_t big32(const uint8_t *at) {
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

enum layer link_read(uint32_t link, struct cursor *frame, uint16_t *vlan);
/* Takes the tags and labels that an EtherType announces. */
enum layer link_read_type(uint32_t type, struct cursor *frame, uint16_t *vlan);
enum layer link_read_ppp(struct cursor *frame);

enum layer tunnel_read_gre(struct cursor *frame, uint16_t *vlan);
/* LAYER_SEGMENT where the datagram is not the tunnel that its port suggests. */
enum layer tunnel_read_udp(uint16_t port, struct cursor *frame, uint16_t *vlan);
bool tunnel_has_network_id(uint16_t port); /* in bytes 4 to 6 of its header */
