/* A file gives the same packets whether it is read whole or as the parser asks for it. */
#include "parsers/capture/capture.h"
#include "tests/fuzz/wire.h"

static uint64_t digest_of_packets(const uint8_t *data, size_t size, size_t given) {
    struct capture_parser parser = {0};
    struct cursor in = cursor_of(data, given);
    uint64_t digest = 0;
    for (struct capture_packet packet;;) {
        enum parse_status status = capture_next(&parser, &in, &packet);
        if (status == PARSE_OK) {
            require(packet.data >= data && packet.data + packet.captured <= data + given);
            require(packet.captured <= packet.length && packet.time >= 0 &&
                    packet.time <= TIME_MAX);
            digest = digest * 31 + (uint64_t)(packet.data - data) + (uint64_t)packet.time;
        } else if (status == PARSE_NEED_MORE && given < size) {
            require(parser.wanted > in.left);
            size_t more = MIN(parser.wanted - in.left, size - given);
            in.left += more;
            given += more;
        } else {
            require(status == PARSE_NEED_MORE || parser.problem);
            break;
        }
    }
    capture_parser_free(&parser);
    return digest;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    require(digest_of_packets(data, size, size) == digest_of_packets(data, size, 0));
    return 0;
}
