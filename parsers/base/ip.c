#include "parsers/base/ip.h"

#include <arpa/inet.h>
#include <endian.h>
#include <stdlib.h>

static bool parse_bare(const char *text, size_t length, struct ip *out) {
    char bare[IP_TEXT_SIZE];
    uint8_t four[4];
    if (length >= sizeof bare)
        return false;
    memcpy(bare, text, length);
    bare[length] = '\0';
    if (inet_pton(AF_INET, bare, four) != 1)
        return inet_pton(AF_INET6, bare, out->bytes) == 1;
    *out = ip_from_v4(four);
    return true;
}

bool ip_parse(const char *text, struct ip *out) {
    size_t length = strlen(text);
    if (length > 2 && text[0] == '[' && text[length - 1] == ']') {
        text++;
        length -= 2;
    }
    if (!parse_bare(text, MIN(length, strcspn(text, "%")), out))
        return false;
    if (ip_equal(*out, ip_from_v4((const uint8_t[4]){0})))
        *out = (struct ip){{0}};
    return true;
}

const char *ip_format(struct ip ip, char out[IP_TEXT_SIZE]) {
    if (ip_is_v4(ip))
        inet_ntop(AF_INET, ip.bytes + 12, out, IP_TEXT_SIZE);
    else
        inet_ntop(AF_INET6, ip.bytes, out, IP_TEXT_SIZE);
    return out;
}

bool ip_is_loopback(struct ip ip) {
    return ip_is_v4(ip) ? ip.bytes[12] == 127 : ip_equal(ip, (struct ip){{[15] = 1}});
}

bool ip_is_link_local(struct ip ip) {
    if (ip_is_v4(ip))
        return ip.bytes[12] == 169 && ip.bytes[13] == 254;
    return ip.bytes[0] == 0xfe && (ip.bytes[1] & 0xc0) == 0x80;
}

bool ip_is_multicast(struct ip ip) {
    return ip_is_v4(ip) ? ip.bytes[12] >= 224 : ip.bytes[0] == 0xff;
}

bool ip_is_private(struct ip ip) {
    if (!ip_is_v4(ip))
        return (ip.bytes[0] & 0xfe) == 0xfc;
    uint8_t first = ip.bytes[12], second = ip.bytes[13];
    return first == 10 || (first == 172 && (second & 0xf0) == 16) ||
           (first == 192 && second == 168) || (first == 100 && (second & 0xc0) == 64);
}

bool network_parse(const char *text, struct network *out) {
    size_t length = strcspn(text, "/");
    if (!parse_bare(text, length, &out->base))
        return false;
    out->prefix = 128;
    if (!text[length])
        return true;
    const char *digits = text + length + 1;
    size_t count = strspn(digits, "0123456789");
    if (count == 0 || count > 3 || digits[count])
        return false;
    unsigned long prefix = strtoul(digits, NULL, 10) + (memchr(text, ':', length) ? 0 : 96);
    out->prefix = (uint8_t)prefix;
    return prefix <= 128;
}

static uint64_t half_of(const struct ip *ip, size_t half) {
    uint64_t word;
    memcpy(&word, ip->bytes + half * sizeof word, sizeof word);
    return be64toh(word);
}

bool network_contains(const struct network *network, struct ip ip) {
    uint64_t high = half_of(&network->base, 0) ^ half_of(&ip, 0);
    uint64_t low = half_of(&network->base, 1) ^ half_of(&ip, 1);
    if (network->prefix > 64)
        return high == 0 && low >> (128 - network->prefix) == 0;
    return network->prefix == 0 || high >> (64 - network->prefix) == 0;
}
