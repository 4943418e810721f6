/* SOCKS 4, 4a and 5 (RFC 1928, 1929). Each reader takes its side's bytes from the start of the
 * connection; call again with a longer prefix after PARSE_NEED_MORE. On PARSE_OK `stream` has
 * advanced to the tunnel's first byte. */
#pragma once
#include "parsers/wire/host_name.h"

struct socks_request {
    uint8_t version;        /* 4 or 5 */
    bool connect;           /* not BIND or UDP ASSOCIATE */
    struct host_name name;  /* empty where the client gave an address */
    struct endpoint target; /* the address is unknown where it gave a name */
};

/* Passes over the greeting and any user name and password. */
MUST_USE enum parse_status socks_read_request(struct cursor *stream, struct socks_request *out);
MUST_USE enum parse_status socks_read_reply(struct cursor *stream, bool *granted);
