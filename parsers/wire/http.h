/* HTTP/1 (RFC 9112), as far as it takes to name each request on a connection. */
#pragma once
#include "parsers/wire/host_name.h"

enum { HTTP_HEAD_MAX = 65536 };

/* How far a request's body has been skipped. A zeroed one is over. */
struct http_body {
    uint64_t left;
    uint8_t stage;
};

struct http_request {
    /* Borrowed. `path` has no query. Like `name`, they are also set with PARSE_NEED_MORE
     * and PARSE_TOO_BIG, if their lines came whole. Both are empty where the line is damaged and
     * starts with no method. */
    struct cursor method, path;
    struct host_name name; /* from CONNECT or an absolute URI, else from Host */
    uint16_t port;         /* 0 where none is given */
    bool connect;          /* the tunnel's bytes follow, if the proxy agrees */
    bool absolute;         /* the target is a whole URI, as sent to a proxy */
    bool upgrade;          /* what follows may be another protocol; try http2_read_preface() */
    struct http_body body;
};

void http_request_clear(struct http_request *request);
struct cursor http_path_of(struct cursor target); /* drops the query */

/* `stream` starts at a request; call again with a longer prefix after PARSE_NEED_MORE. On PARSE_OK
 * it has advanced past the head. PARSE_OTHER comes at the first byte that no request could have. */
MUST_USE enum parse_status http_read_request(struct cursor *stream, struct http_request *out);
/* Consumes a body's bytes, split anywhere. PARSE_OK: it is over, and `stream` is at the next
 * request. PARSE_NEED_MORE: all of `stream` was body. PARSE_BAD: the chunks make no sense. */
MUST_USE enum parse_status http_skip_body(struct http_body *body, struct cursor *stream);
bool http_body_is_counted(const struct http_body *body); /* so `left` is all that is left */
/* The head of a reply, such as a proxy's to CONNECT. On PARSE_OK `stream` has advanced past it.
 * `status` is 0 until the first line shows it, and is set with PARSE_NEED_MORE too. */
MUST_USE enum parse_status http_read_reply(struct cursor *stream, unsigned *status);
