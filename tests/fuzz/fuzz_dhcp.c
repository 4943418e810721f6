/* Datagrams as parts. */
#include "parsers/wire/dhcp.h"
#include "tests/fuzz/wire.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct dhcp_reader *reader = dhcp_reader_new();
    for (struct cursor input = cursor_of(data, size); input.left;) {
        struct cursor datagram = take_part(&input);
        uint8_t *copy = exact_copy(datagram);
        struct dhcp_lease lease;
        if (dhcp_read(reader, cursor_of(copy, datagram.left), &lease) == PARSE_OK) {
            require_clean_name(&lease.name);
            require(ip_is_v4(lease.address) && lease.length >= 0 && lease.length <= TIME_MAX);
        }
        free(copy);
    }
    dhcp_reader_free(reader);
    return 0;
}
