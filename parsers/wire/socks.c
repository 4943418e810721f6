#include "parsers/wire/socks.h"

#include "parsers/wire/prefix.h"

enum {
    COMMAND_CONNECT = 1,
    COMMAND_BIND = 2,
    COMMAND_UDP_ASSOCIATE = 3,
    ADDRESS_IPV4 = 1,
    ADDRESS_NAME = 3,
    ADDRESS_IPV6 = 4,
    METHOD_REFUSED = 0xff,
    METHODS_MOST = 16,
    PASSWORD_VERSION = 1,
    V4_GRANTED = 90,
    V4_LAST_CODE = 93,
    V5_LAST_CODE = 8,
    TEXT_LONGEST = 255,
};

/* Takes one byte. False only if it is there and out of range. */
static bool take_between(struct cursor *from, uint32_t lowest, uint32_t highest, uint32_t *out) {
    *out = cursor_uint(from, 1);
    return from->overrun || (*out >= lowest && *out <= highest);
}

static bool take_exactly(struct cursor *from, uint32_t expected) {
    uint32_t byte;
    return take_between(from, expected, expected, &byte);
}

/* Takes text that ends in a NUL. False if it is not text. */
static bool take_text(struct cursor *from, struct cursor *out) {
    size_t size = 0;
    for (; size < from->left && from->at[size]; size++)
        if (from->at[size] < ' ' || size == TEXT_LONGEST)
            return false;
    *out = cursor_take(from, size);
    cursor_take(from, 1);
    return true;
}

/* Like the readers below: false for other bytes, and true with an overrun for too few. */
static bool take_v4_request(struct cursor *from, struct socks_request *out) {
    uint32_t command;
    if (!take_between(from, COMMAND_CONNECT, COMMAND_BIND, &command))
        return false;
    out->connect = command == COMMAND_CONNECT;
    out->target.port = (uint16_t)cursor_uint(from, 2);
    struct cursor address = cursor_take(from, 4), user, name;
    if (address.overrun)
        return true;
    if (out->target.port == 0 || !take_text(from, &user))
        return false;
    if (address.at[0]) {
        out->target.ip = ip_from_v4(address.at);
        return true;
    }
    /* Version 4a: the address 0.0.0.x says that a name follows. */
    if (address.at[1] || address.at[2] || !address.at[3] || !take_text(from, &name))
        return false;
    return from->overrun || host_name_fold(name, &out->name);
}

/* The reserved byte, address and port that end a request. */
static bool take_v5_target(struct cursor *from, struct cursor *name, struct endpoint *target) {
    uint32_t type;
    if (!take_exactly(from, 0) || !take_between(from, ADDRESS_IPV4, ADDRESS_IPV6, &type))
        return false;
    if (type == ADDRESS_NAME) {
        *name = cursor_sized(from, 1);
    } else if (type == ADDRESS_IPV4 || type == ADDRESS_IPV6) {
        struct cursor address = cursor_take(from, type == ADDRESS_IPV4 ? 4 : 16);
        if (!address.overrun)
            target->ip = type == ADDRESS_IPV4 ? ip_from_v4(address.at) : ip_from_v6(address.at);
    } else {
        return from->overrun;
    }
    target->port = (uint16_t)cursor_uint(from, 2);
    return true;
}

static bool take_v5_request(struct cursor *from, struct socks_request *out) {
    uint32_t methods, command;
    if (!take_between(from, 1, METHODS_MOST, &methods))
        return false;
    cursor_take(from, methods);
    if (from->left && from->at[0] == PASSWORD_VERSION) {
        cursor_take(from, 1);
        cursor_sized(from, 1);
        cursor_sized(from, 1);
    }
    struct cursor name = cursor_of(NULL, 0);
    if (!take_exactly(from, 5) ||
        !take_between(from, COMMAND_CONNECT, COMMAND_UDP_ASSOCIATE, &command) ||
        !take_v5_target(from, &name, &out->target))
        return false;
    out->connect = command == COMMAND_CONNECT;
    return from->overrun || name.left == 0 || host_name_fold(name, &out->name);
}

static enum parse_status conclude(bool fits, struct cursor rest, struct cursor *stream) {
    if (!fits)
        return PARSE_OTHER;
    if (rest.overrun)
        return PARSE_NEED_MORE;
    *stream = rest;
    return PARSE_OK;
}

enum parse_status socks_read_request(struct cursor *stream, struct socks_request *out) {
    struct cursor rest = *stream;
    host_name_clear(&out->name);
    out->target = (struct endpoint){0};
    uint32_t version;
    if (!take_between(&rest, 4, 5, &version))
        return PARSE_OTHER;
    out->version = (uint8_t)version;
    bool fits = version == 4 ? take_v4_request(&rest, out) : take_v5_request(&rest, out);
    return conclude(fits, rest, stream);
}

enum parse_status socks_read_reply(struct cursor bytes, bool *granted) {
    /* Version 5's two-byte answers to the greeting and the password may come in the same segment.
     */
    while (bytes.left >= 2 && (bytes.at[0] == 5 || bytes.at[0] == PASSWORD_VERSION) &&
           (bytes.left == 2 || bytes.at[2])) {
        *granted = false;
        if (bytes.at[0] == 5 ? bytes.at[1] == METHOD_REFUSED : bytes.at[1] != 0)
            return PARSE_OK;
        cursor_take(&bytes, 2);
    }
    uint32_t version = cursor_uint(&bytes, 1), code = cursor_uint(&bytes, 1);
    *granted = code == (version == 0 ? V4_GRANTED : 0);
    if (bytes.overrun)
        return PARSE_NEED_MORE;
    bool fits = version == 0 ? code >= V4_GRANTED && code <= V4_LAST_CODE
                             : version == 5 && code <= V5_LAST_CODE;
    return fits ? PARSE_OK : PARSE_OTHER;
}
