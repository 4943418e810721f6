/* SOCKS and PROXY headers. The start of a good one only ever asks for more. */
#include "parsers/wire/proxy_header.h"
#include "parsers/wire/socks.h"
#include "tests/fuzz/wire.h"

static enum parse_status read_opening(struct cursor *stream) {
    struct socks_request request;
    struct proxy_header header;
    enum parse_status status = socks_read_request(stream, &request);
    require_clean_name(&request.name);
    return status == PARSE_OTHER ? proxy_header_read(stream, &header) : status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct cursor stream = cursor_of(data, size);
    bool granted;
    if (socks_read_reply(stream, &granted) == PARSE_OK)
        require(size >= 2);
    if (read_opening(&stream) != PARSE_OK)
        return 0;
    size_t cut = (size - stream.left) * data[size - 1] / 256;
    uint8_t *copy = exact_copy(cursor_of(data, cut));
    stream = cursor_of(copy, cut);
    require(read_opening(&stream) == PARSE_NEED_MORE);
    free(copy);
    return 0;
}
