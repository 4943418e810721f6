/* The start of a hello gives its name or none, never another. */
#include "parsers/wire/ja4.h"
#include "tests/fuzz/wire.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static struct tls_scratch scratch;
    struct tls_hello whole, part;
    struct cursor stream = cursor_of(data, size);
    enum parse_status status = tls_read_hello(&stream, &scratch, &whole);
    require_clean_name(&whole.name);
    char alpn[TLS_ALPN_SIZE], ja4[JA4_SIZE];
    if (tls_hello_alpn(&whole, alpn))
        require(strlen(alpn) < sizeof alpn);
    if (status != PARSE_OK)
        return 0;
    require(strlen(ja4_fingerprint(&whole, TRANSPORT_TCP, ja4)) == JA4_SIZE - 1);

    size_t cut = (size - stream.left) * data[size - 1] / 256;
    uint8_t *copy = exact_copy(cursor_of(data, cut));
    stream = cursor_of(copy, cut);
    status = tls_read_hello(&stream, &scratch, &part);
    require(status == PARSE_OK || status == PARSE_NEED_MORE);
    require(part.name.length == 0 || strcmp(part.name.text, whole.name.text) == 0);
    free(copy);
    return 0;
}
