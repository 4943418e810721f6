/* Follows sections 2.1 and 2.2 of HAProxy's proxy-protocol.txt. */
#include "parsers/wire/proxy_header.h"

#include "parsers/wire/prefix.h"

enum { V1_LONGEST = 107, V2_LOCAL = 0x20, V2_PROXY = 0x21, FAMILY_IPV4 = 1, FAMILY_IPV6 = 2 };

static const char v1_signature[] = "PROXY ";
static const char v2_signature[] = "\r\n\r\n\0\r\nQUIT\n";

static struct cursor take_word(struct cursor *line) {
    struct cursor word;
    return prefix_take_until(line, ' ', &word) ? word : prefix_take(line, SIZE_MAX);
}

static bool take_address(struct cursor *line, struct ip *out) {
    struct cursor word = take_word(line);
    char text[IP_TEXT_SIZE] = "";
    if (word.left == 0 || word.left >= sizeof text)
        return false;
    memcpy(text, word.at, word.left);
    return ip_parse(text, out);
}

static bool take_port(struct cursor *line, uint16_t *out) {
    uint64_t port;
    bool valid = read_decimal(take_word(line), &port) && port <= UINT16_MAX;
    *out = (uint16_t)port;
    return valid;
}

static enum parse_status take_v1(struct cursor *rest, struct proxy_header *out) {
    struct cursor line;
    if (!prefix_take_line(rest, &line))
        return rest->left < V1_LONGEST ? PARSE_NEED_MORE : PARSE_OTHER;
    if (line.left >= V1_LONGEST)
        return PARSE_OTHER;
    struct cursor family = take_word(&line);
    if (spells(family, "UNKNOWN"))
        return PARSE_OK;
    bool valid = (spells(family, "TCP4") || spells(family, "TCP6")) &&
                 take_address(&line, &out->client.ip) && take_address(&line, &out->server.ip) &&
                 take_port(&line, &out->client.port) && take_port(&line, &out->server.port);
    return valid ? PARSE_OK : PARSE_OTHER;
}

static enum parse_status take_v2(struct cursor *rest, struct proxy_header *out) {
    uint32_t command = cursor_uint(rest, 1);
    if (!rest->overrun && command != V2_LOCAL && command != V2_PROXY)
        return PARSE_OTHER;
    uint32_t family = cursor_uint(rest, 1) >> 4;
    struct cursor addresses = cursor_sized(rest, 2);
    if (addresses.overrun)
        return PARSE_NEED_MORE;
    if (command == V2_LOCAL || (family != FAMILY_IPV4 && family != FAMILY_IPV6))
        return PARSE_OK;
    size_t width = family == FAMILY_IPV4 ? 4 : 16;
    struct cursor client = cursor_take(&addresses, width), server = cursor_take(&addresses, width);
    out->client.port = (uint16_t)cursor_uint(&addresses, 2);
    out->server.port = (uint16_t)cursor_uint(&addresses, 2);
    if (addresses.overrun)
        return PARSE_BAD;
    out->client.ip = width == 4 ? ip_from_v4(client.at) : ip_from_v6(client.at);
    out->server.ip = width == 4 ? ip_from_v4(server.at) : ip_from_v6(server.at);
    return PARSE_OK;
}

enum parse_status proxy_header_read(struct cursor *stream, struct proxy_header *out) {
    struct cursor rest = *stream;
    bool is_text = rest.left && rest.at[0] == 'P';
    enum parse_status status = is_text
                                   ? prefix_expect(&rest, v1_signature, sizeof v1_signature - 1)
                                   : prefix_expect(&rest, v2_signature, sizeof v2_signature - 1);
    if (status != PARSE_OK)
        return status;
    *out = (struct proxy_header){0};
    status = is_text ? take_v1(&rest, out) : take_v2(&rest, out);
    if (status == PARSE_OK)
        *stream = rest;
    return status;
}
