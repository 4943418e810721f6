/* Addresses and networks. IPv4 is held in its IPv6-mapped form; all zeros means unknown. */
#pragma once
#include <string.h>

#include "parsers/base/base.h"

struct ip {
    uint8_t bytes[16];
};

struct network {
    struct ip base;
    uint8_t prefix; /* of 128 bits, for IPv4 too */
};

struct endpoint {
    struct ip ip;
    uint16_t port;
};

enum { IP_TEXT_SIZE = 46, TRANSPORT_TCP = 6, TRANSPORT_UDP = 17, DNS_PORT = 53 };

static inline struct ip ip_from_v4(const uint8_t *four) {
    return (struct ip){{[10] = 0xff, 0xff, four[0], four[1], four[2], four[3]}};
}

static inline struct ip ip_from_v6(const uint8_t *sixteen) {
    struct ip ip;
    memcpy(ip.bytes, sixteen, sizeof ip.bytes);
    return ip;
}

static inline bool ip_equal(struct ip a, struct ip b) {
    return memcmp(a.bytes, b.bytes, sizeof a.bytes) == 0;
}

static inline bool ip_is_v4(struct ip ip) {
    return memcmp(ip.bytes, "\0\0\0\0\0\0\0\0\0\0\xff\xff", 12) == 0;
}

static inline bool ip_is_known(struct ip ip) {
    return !ip_equal(ip, (struct ip){{0}});
}

/* Accepts brackets and a %zone. "0.0.0.0" and "::" parse, as the unknown address. */
MUST_USE bool ip_parse(const char *text, struct ip *out);
const char *ip_format(struct ip ip, char out[IP_TEXT_SIZE]);
bool ip_is_loopback(struct ip ip);
bool ip_is_link_local(struct ip ip);
bool ip_is_multicast(struct ip ip); /* the IPv4 broadcast address too */
bool ip_is_private(struct ip ip);   /* RFC 1918, RFC 6598 and RFC 4193 */

/* A bare address is a network of one. */
MUST_USE bool network_parse(const char *text, struct network *out);
bool network_contains(const struct network *network, struct ip ip);
