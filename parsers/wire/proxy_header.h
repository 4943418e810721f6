/* The PROXY protocol's header, versions 1 and 2, which a load balancer puts before a stream. */
#pragma once
#include "parsers/base/cursor.h"
#include "parsers/base/ip.h"

struct proxy_header {
    struct endpoint client, server; /* as the balancer claims them; unknown where it does not */
};

/* On PARSE_OK `stream` has advanced past the header. */
MUST_USE enum parse_status proxy_header_read(struct cursor *stream, struct proxy_header *out);
