/* SOCKS 4, 4a and 5 (RFC 1928, 1929). */
#pragma once
#include "parsers/wire/host_name.h"

struct socks_request {
    uint8_t version;        /* 4 or 5 */
    bool connect;           /* not BIND or UDP ASSOCIATE */
    struct host_name name;  /* empty where the client gave an address */
    struct endpoint target; /* the address is unknown where it gave a name */
};

/* Takes the client's bytes from the start of the connection; call again with a longer prefix after
 * PARSE_NEED_MORE. On PARSE_OK `stream` has advanced to the tunnel's first byte. */
MUST_USE enum parse_status socks_read_request(struct cursor *stream, struct socks_request *out);
/* Takes a segment that the proxy sent after the request. PARSE_NEED_MORE: try its next one. */
MUST_USE enum parse_status socks_read_reply(struct cursor bytes, bool *granted);
