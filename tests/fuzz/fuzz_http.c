/* Requests one after another. A body ends at the same byte however it is split. */
#include "parsers/wire/http.h"
#include "tests/fuzz/wire.h"

static enum parse_status skip_bytewise(struct http_body body, struct cursor *stream) {
    struct cursor piece = cursor_of(stream->at, 0);
    enum parse_status status = http_skip_body(&body, &piece);
    while (status == PARSE_NEED_MORE && stream->left) {
        piece = cursor_take(stream, 1);
        status = http_skip_body(&body, &piece);
    }
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct cursor stream = cursor_of(data, size), reply = stream;
    unsigned code;
    if (http_read_reply(&reply, &code) == PARSE_OK)
        require(code <= 999 && reply.left < size);
    for (enum parse_status status = PARSE_OK; status == PARSE_OK;) {
        struct http_request request;
        size_t before = stream.left;
        status = http_read_request(&stream, &request);
        require_clean_name(&request.name);
        if (status != PARSE_OK)
            break;
        require(stream.left < before);
        require(request.method.left || !(request.path.left || request.connect));
        struct cursor bytewise = stream;
        enum parse_status expected = skip_bytewise(request.body, &bytewise);
        status = http_skip_body(&request.body, &stream);
        require(status == expected && stream.left == bytewise.left);
    }
    return 0;
}
