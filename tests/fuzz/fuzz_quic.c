/* A client's datagrams as parts. Seeds that lack their tag let changes reach the frames. */
#include "parsers/wire/ja4.h"
#include "parsers/wire/quic.h"
#include "tests/fuzz/wire.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static struct quic_reader *reader;
    if (!reader)
        reader = quic_reader_new();
    uint8_t *saved = NULL;
    size_t saved_size = 0;
    for (struct cursor input = cursor_of(data, size); input.left;) {
        struct cursor datagram = take_part(&input);
        uint8_t *copy = exact_copy(datagram);
        struct tls_hello hello, again;
        enum parse_status status = quic_read_hello(reader, cursor_of(saved, saved_size),
                                                   cursor_of(copy, datagram.left), &hello);
        require_clean_name(&hello.name);
        char ja4[JA4_SIZE];
        if (status == PARSE_OK)
            require(ja4_fingerprint(&hello, TRANSPORT_UDP, ja4)[0] == 'q');
        if (status == PARSE_NEED_MORE) {
            free(saved);
            saved = exact_copy(quic_saved(reader));
            saved_size = quic_saved(reader).left;
            require(saved_size < TLS_HELLO_MAX + 1024);
            require(quic_saved_name(cursor_of(saved, saved_size), &again) ==
                    (hello.name.length > 0));
        }
        free(copy);
    }
    free(saved);
    return 0;
}
