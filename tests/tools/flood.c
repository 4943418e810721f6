/* Writes one kind of hostile traffic to stdout as a pcap, for tests/bench/stress. The items are
 * spread evenly over SECONDS, with their own checksums left out.
 *   flood KIND COUNT SECONDS EPOCH */
#include <stdio.h>
#include <stdlib.h>

#include "parsers/base/text.h"
#include "parsers/packet/packet.h"

enum { LINK_RAW = 101, MORE_FRAGMENTS = 0x2000, SEGMENT_SIZE = 1400 };

static const uint32_t clients = 0xc6120000, servers = 0xc6130000; /* 198.18.0.0/15 */
static uint64_t microseconds;

struct ends {
    uint32_t client, server;
    uint16_t client_port, server_port;
};

static uint8_t *put(uint8_t *to, uint32_t value, size_t width) {
    while (width--)
        *to++ = (uint8_t)(value >> 8 * width);
    return to;
}

static void write_ip(struct ends ends, bool reply, uint8_t transport, uint32_t fragment,
                     struct cursor header, struct cursor payload) {
    uint8_t ip[20] = {0x45, [8] = 64, transport};
    uint32_t size = (uint32_t)(sizeof ip + header.left + payload.left);
    put(put(ip + 2, size, 2), fragment, 4);
    put(put(ip + 12, reply ? ends.server : ends.client, 4), reply ? ends.client : ends.server, 4);
    uint32_t record[] = {(uint32_t)(microseconds / 1000000), microseconds % 1000000, size, size};
    fwrite_unlocked(record, sizeof record, 1, stdout);
    fwrite_unlocked(ip, sizeof ip, 1, stdout);
    fwrite_unlocked(header.at, 1, header.left, stdout);
    fwrite_unlocked(payload.at, 1, payload.left, stdout);
}

static void write_tcp(struct ends ends, bool reply, uint32_t sequence, uint8_t flags,
                      struct cursor payload) {
    uint8_t header[20] = {[12] = 0x50, flags};
    uint8_t *to = put(header, reply ? ends.server_port : ends.client_port, 2);
    put(put(put(to, reply ? ends.client_port : ends.server_port, 2), sequence, 4), 1, 4);
    write_ip(ends, reply, TRANSPORT_TCP, 0, cursor_of(header, sizeof header), payload);
}

static void write_udp(struct ends ends, uint32_t fragment, struct cursor payload) {
    uint8_t header[8] = {0};
    put(put(put(header, ends.client_port, 2), ends.server_port, 2), (uint32_t)payload.left + 8, 2);
    write_ip(ends, false, TRANSPORT_UDP, fragment, cursor_of(header, sizeof header), payload);
}

static struct ends ends_of(uint32_t number, uint16_t server_port) {
    return (struct ends){clients + number % 60000, servers + number / 60000 % 60000,
                         (uint16_t)(32768 + number % 28001), server_port};
}

/* With `padding`, the name comes after that many bytes. */
static struct cursor hello_with(uint32_t padding) {
    static const char name[] = "\0\0\0\x10\0\x0e\0\0\x0b"
                               "example.org";
    static uint8_t hello[8192];
    uint32_t extensions = 4 + padding + (uint32_t)sizeof name - 1, body = 43 + extensions;
    uint8_t *to = put(put(put(put(hello, 0x160301, 3), 4 + body, 2), 1 << 24 | body, 4), 0x303, 2);
    to = put(put(put(to + 33, 0x00021301, 4), 0x0100, 2), extensions, 2);
    memcpy(put(put(to, 21, 2), padding, 2) + padding, name, sizeof name - 1);
    return cursor_of(hello, 9 + body);
}

static void open_connection(struct ends ends, struct cursor first_bytes) {
    write_tcp(ends, false, 0, TCP_SYN, cursor_of("", 0));
    write_tcp(ends, true, 0, TCP_SYN | TCP_ACK, cursor_of("", 0));
    write_tcp(ends, false, 1, TCP_ACK, first_bytes);
}

static void flows(uint32_t number) {
    open_connection(ends_of(number, 443), hello_with(0));
}

static void syns(uint32_t number) {
    struct ends ends = {0x0a000000 + number * 2654435761U % 0xffffff, servers, (uint16_t)number,
                        443};
    write_tcp(ends, false, number, TCP_SYN, cursor_of("", 0));
}

static void names(uint32_t number) {
    char query[64] = {[2] = 1, [5] = 1};
    int size = snprintf(query + 12, 40, "\10%08x\10%08x\3org", number, number * 2654435761U);
    query[12 + size + 2] = query[12 + size + 4] = 1;
    write_udp(ends_of(number, 53), 0, cursor_of(query, 12 + (size_t)size + 5));
}

static void hellos(uint32_t number) {
    open_connection(ends_of(number, 443), cursor_of(hello_with(4000).at, SEGMENT_SIZE));
}

static void fragments(uint32_t number) {
    static const uint8_t zeros[SEGMENT_SIZE];
    write_udp(ends_of(number, 53), number << 16 | MORE_FRAGMENTS, cursor_of(zeros, sizeof zeros));
}

/* The addresses and the ports of every flow have the same sum, and the same XOR. */
static void collisions(uint32_t number) {
    uint32_t bits = number / 16384 & 0xffff;
    uint16_t port = (uint16_t)(32768 + number % 16384);
    struct ends ends = {clients + bits, servers + (bits ^ 0xffff), port, (uint16_t)~port};
    open_connection(ends, hello_with(0));
}

static void hosts(uint32_t number) {
    struct ends ends = {0x0a400000 + number / 10, servers + number % 10, 40000, 443};
    open_connection(ends, hello_with(0));
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*write)(uint32_t number);
    } kinds[] = {{"flows", flows},   {"syns", syns},           {"names", names},
                 {"hellos", hellos}, {"fragments", fragments}, {"collisions", collisions},
                 {"hosts", hosts}};
    for (size_t i = 0; argc == 5 && i < COUNT(kinds); i++) {
        if (!text_equal(argv[1], kinds[i].name))
            continue;
        uint64_t count = strtoull(argv[2], NULL, 10), span = strtoull(argv[3], NULL, 10) * 1000000;
        uint64_t start = strtoull(argv[4], NULL, 10) * 1000000;
        uint32_t header[] = {0xa1b2c3d4, 0x00040002, 0, 0, 65535, LINK_RAW};
        setvbuf(stdout, NULL, _IOFBF, 1 << 16);
        fwrite(header, sizeof header, 1, stdout);
        for (uint64_t number = 0; number < count && !ferror(stdout); number++) {
            microseconds = start + span * number / count;
            kinds[i].write((uint32_t)number);
        }
        return fflush(stdout) != 0 || ferror(stdout);
    }
    fputs("usage: flood KIND COUNT SECONDS EPOCH\n", stderr);
    return 2;
}
