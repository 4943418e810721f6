/* The ClientHello in a client's QUIC Initial packets: version 1 (RFC 9000, 9001), version 2
 * (RFC 9369) and drafts 23 to 34. */
#pragma once
#include "parsers/wire/tls.h"

/* Ciphers and scratch space. One for each thread; it holds nothing that belongs to a flow. */
struct quic_reader;

struct quic_reader *quic_reader_new(void);         /* NULL if it cannot allocate */
void quic_reader_free(struct quic_reader *reader); /* accepts NULL */

enum quic_kind {
    QUIC_NONE,    /* no long header of a version that we know */
    QUIC_INITIAL, /* from either side */
    QUIC_RETRY,   /* from the server */
    QUIC_LATER,   /* 0-RTT or Handshake */
};

/* Looks only at the first packet's type and version. */
enum quic_kind quic_kind_of(struct cursor datagram);

/* Takes a client's datagram. `saved` is empty for a flow's first, and after that the flow's copy of
 * quic_saved(). The server's datagrams are not needed, even after a Retry.
 *   PARSE_OK         `out` is the whole hello, and borrows from `reader` until the next call.
 *   PARSE_NEED_MORE  Replace the flow's copy with quic_saved(). `out` has the name if it is whole.
 *   PARSE_OTHER      Nothing here is a client's Initial that could be opened. Keep the old copy.
 *   PARSE_BAD, PARSE_TOO_BIG  Give up; `out` may still have the name. */
MUST_USE enum parse_status quic_read_hello(struct quic_reader *reader, struct cursor saved,
                                           struct cursor datagram, struct tls_hello *out);
/* The keys and the pieces so far, as opaque bytes that are valid until the next read: usually
 * about 2 KB, and less than TLS_HELLO_MAX plus 1 KB. A copy needs no alignment. */
struct cursor quic_saved(const struct quic_reader *reader);
/* Whether a copy of that holds the whole name. `out` borrows from `saved`. */
bool quic_saved_name(struct cursor saved, struct tls_hello *out);
