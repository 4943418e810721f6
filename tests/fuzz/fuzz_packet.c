/* Two bytes of link type, one of bytes cut off, then frames as parts. Fragments are joined. */
#include "parsers/packet/fragments.h"
#include "tests/fuzz/wire.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct cursor input = cursor_of(data, size);
    uint32_t link = cursor_uint(&input, 2), missing = cursor_uint(&input, 1);
    struct fragments *fragments = fragments_new(2, 1);
    for (nanos now = 0; input.left; now += 10 * SECOND) {
        struct cursor frame = take_part(&input);
        uint8_t *copy = exact_copy(frame);
        struct segment segment;
        enum packet_status status = packet_decode(link, copy, frame.left, missing, &segment);
        if (status == PACKET_SEGMENT || status == PACKET_FRAGMENT)
            require(segment.payload >= copy &&
                    segment.payload + segment.captured <= copy + frame.left);
        while (status == PACKET_FRAGMENT && fragments_add(fragments, &segment, now))
            status = packet_decode_joined(&segment);
        if (status == PACKET_SEGMENT) {
            require(segment.captured <= segment.length);
            free(exact_copy(segment_payload(&segment)));
        }
        free(copy);
    }
    fragments_free(fragments);
    return 0;
}
