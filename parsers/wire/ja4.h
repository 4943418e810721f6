/* The JA4 fingerprint of a ClientHello, as FoxIO specifies it. */
#pragma once
#include "parsers/wire/tls.h"

enum { JA4_SIZE = 37 };

/* `hello` must have been read with PARSE_OK, and its bytes must still be there. TRANSPORT_UDP
 * means QUIC. Sorts and hashes, so call it only for a connection of interest. Returns `out`. */
const char *ja4_fingerprint(const struct tls_hello *hello, uint8_t transport, char out[JA4_SIZE]);
