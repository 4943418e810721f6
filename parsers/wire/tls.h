/* The TLS ClientHello (RFC 8446 section 4.1.2). */
#pragma once
#include "parsers/wire/host_name.h"

enum { TLS_HELLO_MAX = 32768, TLS_ALPN_SIZE = 32 };

enum tls_extension {
    TLS_EXTENSION_SERVER_NAME = 0,
    TLS_EXTENSION_SIGNATURE_ALGORITHMS = 13,
    TLS_EXTENSION_ALPN = 16,
    TLS_EXTENSION_SUPPORTED_VERSIONS = 43,
    TLS_EXTENSION_ECH = 0xfe0d,
    TLS_EXTENSION_ESNI = 0xffce, /* the draft that came before ECH */
};

/* The filler values of RFC 8701. */
static inline bool tls_is_grease(uint32_t value) {
    return (value & 0x0f0f) == 0x0a0a && value >> 8 == (value & 0xff);
}

struct tls_hello {
    /* Also set with PARSE_NEED_MORE, PARSE_BAD and PARSE_TOO_BIG, if it came whole, so a hello
     * whose tail is lost still names its connection. */
    struct host_name name;
    /* Few hellos are read past the name. These borrow from the input or from the scratch space. */
    uint16_t version;
    struct cursor ciphers, extensions;
};

/* Where a hello that spans records is joined. One for each thread is enough. */
struct tls_scratch {
    uint8_t bytes[TLS_HELLO_MAX];
};

/* `stream` holds the client's bytes from the start of a record; call again with a longer prefix
 * after PARSE_NEED_MORE. It advances only on PARSE_OK. PARSE_OTHER comes at the first byte that
 * no hello could have. Alerts and ChangeCipherSpec records before the hello are skipped. */
MUST_USE enum parse_status tls_read_hello(struct cursor *stream, struct tls_scratch *scratch,
                                          struct tls_hello *out);
/* The same for a handshake message without records, as QUIC carries it. */
MUST_USE enum parse_status tls_read_handshake(struct cursor message, struct tls_hello *out);
/* Whether `bytes` start with the header of any TLS record, as in a flow joined late. */
bool tls_is_record(struct cursor bytes);
bool tls_hello_has_ech(const struct tls_hello *hello); /* real or a decoy, which looks the same */
/* The client's first choice of protocol; NULL if it has none, or one that is not short text. */
const char *tls_hello_alpn(const struct tls_hello *hello, char out[TLS_ALPN_SIZE]);
