/* The frames after the preface give the same names however they are split. */
#include "parsers/wire/http2.h"
#include "sensor/base/hash.h"
#include "tests/fuzz/wire.h"

static uint64_t digest_of_names(struct cursor stream, size_t piece_size) {
    struct http2_reader *reader = http2_reader_new();
    uint64_t digest = 0;
    for (enum parse_status status = PARSE_NEED_MORE; stream.left && status == PARSE_NEED_MORE;) {
        struct cursor piece = cursor_take(&stream, MIN(piece_size, stream.left));
        struct http_request request;
        while ((status = http2_next_request(reader, &piece, &request)) == PARSE_OK) {
            require_clean_name(&request.name);
            digest = hash_text(digest, request.name.text);
            digest = hash_bytes(digest, request.path.at, request.path.left);
        }
        require(status == PARSE_BAD || piece.left == 0);
    }
    http2_reader_free(reader);
    return digest;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct cursor stream = cursor_of(data, size);
    if (http2_read_preface(&stream) == PARSE_OK)
        require(digest_of_names(stream, size) == digest_of_names(stream, 1 + size % 7));
    return 0;
}
