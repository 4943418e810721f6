#include "parsers/capture/capture.h"

#include <stdlib.h>
#include <string.h>

#define PCAP_MICRO 0xa1b2c3d4U
#define PCAP_NANO 0xa1b23c4dU
#define PCAP_PATCHED 0xa1b2cd34U /* Kuznetzov's, with 8 more bytes before each packet */

enum { PCAP_FILE_HEADER = 24, PCAP_PACKET_HEADER = 16 };
enum { BLOCK_SECTION = 0x0a0d0d0a, BYTE_ORDER_MAGIC = 0x1a2b3c4d, BLOCK_FRAME = 12 };
enum { BLOCK_INTERFACE = 1, BLOCK_OLD_PACKET = 2, BLOCK_SIMPLE_PACKET = 3, BLOCK_PACKET = 6 };
enum { OPTION_END = 0, OPTION_RESOLUTION = 9, OPTION_OFFSET = 14 };

struct capture_interface {
    uint32_t link, snap_length;
    uint64_t ticks_per_second;
    int64_t offset_seconds;
};

static inline uint32_t word_at(const uint8_t *at, bool swapped) {
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return swapped ? __builtin_bswap32(value) : value;
}

/* A number of 2, 4 or 8 bytes, in the section's byte order. */
static inline uint64_t take_number(const struct capture_parser *parser, struct cursor *from,
                                   size_t width) {
    struct cursor field = cursor_take(from, width);
    bool big_endian = parser->swapped != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    if (field.overrun)
        return 0;
    if (width == 4)
        return word_at(field.at, parser->swapped);
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++)
        value = value << 8 | field.at[big_endian ? i : width - 1 - i];
    return value;
}

static enum parse_status need(struct capture_parser *parser, size_t size) {
    parser->wanted = size;
    if (size <= CAPTURE_RECORD_MAX)
        return PARSE_NEED_MORE;
    parser->problem = "a record claims to be larger than 16 MiB";
    return PARSE_TOO_BIG;
}

static enum parse_status refuse(struct capture_parser *parser, const char *problem) {
    parser->problem = problem;
    return PARSE_BAD;
}

static bool is_pcap_magic(uint32_t magic) {
    return magic == PCAP_MICRO || magic == PCAP_NANO || magic == PCAP_PATCHED;
}

bool capture_recognise(struct cursor start) {
    return start.left >= CAPTURE_MAGIC_SIZE &&
           (word_at(start.at, false) == BLOCK_SECTION || is_pcap_magic(word_at(start.at, false)) ||
            is_pcap_magic(word_at(start.at, true)));
}

static enum parse_status read_pcap_header(struct capture_parser *parser, struct cursor *in) {
    if (in->left < PCAP_FILE_HEADER)
        return need(parser, PCAP_FILE_HEADER);
    struct cursor header = cursor_take(in, PCAP_FILE_HEADER);
    parser->swapped = !is_pcap_magic(word_at(header.at, false));
    uint64_t magic = take_number(parser, &header, 4);
    if (take_number(parser, &header, 2) != 2)
        return refuse(parser, "its pcap version is not 2");
    cursor_take(&header, 14);
    parser->link = take_number(parser, &header, 4) & 0xffff; /* the rest describes the FCS */
    parser->tick = magic == PCAP_NANO ? 1 : 1000;
    parser->header_size = PCAP_PACKET_HEADER + (magic == PCAP_PATCHED ? 8 : 0);
    return PARSE_OK;
}

static inline enum parse_status next_pcap(struct capture_parser *parser, struct cursor *in,
                                          struct capture_packet *out) {
    if (in->left < parser->header_size)
        return need(parser, parser->header_size);
    uint32_t captured = word_at(in->at + 8, parser->swapped);
    size_t size = (size_t)parser->header_size + captured;
    if (in->left < size)
        return need(parser, size);
    const uint8_t *header = cursor_take(in, size).at;
    nanos time = word_at(header, parser->swapped) * SECOND +
                 (nanos)word_at(header + 4, parser->swapped) * parser->tick;
    out->data = header + parser->header_size;
    out->captured = captured;
    out->length = MAX(word_at(header + 12, parser->swapped), captured);
    out->time = time <= TIME_MAX ? time : 0;
    out->link = parser->link;
    return PARSE_OK;
}

/* The high bit chooses a power of two over a power of ten. 0 where it does not fit. */
static uint64_t ticks_of_resolution(uint32_t resolution) {
    uint64_t ticks = 1;
    for (uint32_t i = 0; i < (resolution & 0x7f); i++)
        if (__builtin_mul_overflow(ticks, resolution & 0x80 ? 2U : 10U, &ticks))
            return 0;
    return ticks;
}

static enum parse_status read_interface(struct capture_parser *parser, struct cursor body) {
    struct capture_interface interface = {.ticks_per_second = 1000000};
    interface.link = (uint32_t)take_number(parser, &body, 2);
    cursor_take(&body, 2);
    interface.snap_length = (uint32_t)take_number(parser, &body, 4);
    if (body.overrun)
        return refuse(parser, "an interface block is too short");
    for (uint64_t code; (code = take_number(parser, &body, 2)) != OPTION_END;) {
        size_t size = take_number(parser, &body, 2);
        struct cursor value = cursor_take(&body, size);
        cursor_take(&body, -size & 3);
        if (code == OPTION_RESOLUTION && value.left)
            interface.ticks_per_second = ticks_of_resolution(cursor_uint(&value, 1));
        else if (code == OPTION_OFFSET)
            interface.offset_seconds = (int64_t)take_number(parser, &value, 8);
    }
    if (interface.ticks_per_second == 0)
        return refuse(parser, "an interface's time resolution is out of range");
    size_t count = parser->interface_count;
    struct capture_interface *grown = count < CAPTURE_INTERFACES_MAX
                                          ? realloc(parser->interfaces, (count + 1) * sizeof *grown)
                                          : NULL;
    if (!grown)
        return refuse(parser, "a section has too many interfaces");
    grown[parser->interface_count++] = interface;
    parser->interfaces = grown;
    return PARSE_OTHER;
}

static nanos time_of_ticks(const struct capture_interface *interface, uint64_t ticks) {
    uint64_t rate = interface->ticks_per_second, rest = ticks % rate;
    int64_t seconds;
    if (__builtin_add_overflow(ticks / rate, interface->offset_seconds, &seconds) || seconds < 0 ||
        seconds >= TIME_MAX / SECOND)
        return 0;
    return seconds * SECOND + (nanos)((__uint128_t)rest * SECOND / rate);
}

static enum parse_status read_packet(struct capture_parser *parser, uint32_t type,
                                     struct cursor body, struct capture_packet *out) {
    uint64_t number = 0;
    if (type == BLOCK_PACKET) {
        number = take_number(parser, &body, 4);
    } else if (type == BLOCK_OLD_PACKET) {
        number = take_number(parser, &body, 2);
        cursor_take(&body, 2);
    }
    if (number >= parser->interface_count)
        return refuse(parser, "a packet names an interface that was not described");
    const struct capture_interface *interface = &parser->interfaces[number];
    if (type == BLOCK_SIMPLE_PACKET) {
        out->length = (uint32_t)take_number(parser, &body, 4);
        out->captured = (uint32_t)MIN(out->length, body.left);
        if (interface->snap_length)
            out->captured = MIN(out->captured, interface->snap_length);
    } else {
        uint64_t high = take_number(parser, &body, 4);
        parser->last_time = time_of_ticks(interface, high << 32 | take_number(parser, &body, 4));
        out->captured = (uint32_t)take_number(parser, &body, 4);
        out->length = (uint32_t)take_number(parser, &body, 4);
        out->length = MAX(out->length, out->captured);
    }
    out->data = cursor_take(&body, out->captured).at;
    out->time = parser->last_time;
    out->link = interface->link;
    return body.overrun ? refuse(parser, "a packet is longer than its block") : PARSE_OK;
}

static enum parse_status read_section(struct capture_parser *parser, struct cursor body) {
    cursor_take(&body, 4);
    parser->interface_count = 0;
    return take_number(parser, &body, 2) == 1 ? PARSE_OTHER
                                              : refuse(parser, "its pcapng version is not 1");
}

/* PARSE_OTHER for a block that holds no packet. */
static enum parse_status read_block(struct capture_parser *parser, struct cursor *in,
                                    struct capture_packet *out) {
    if (in->left < BLOCK_FRAME)
        return need(parser, BLOCK_FRAME);
    uint32_t type = word_at(in->at, parser->swapped);
    if (type == BLOCK_SECTION) {
        parser->swapped = word_at(in->at + 8, false) != BYTE_ORDER_MAGIC;
        if (word_at(in->at + 8, parser->swapped) != BYTE_ORDER_MAGIC)
            return refuse(parser, "a section has no byte-order mark");
    }
    uint32_t size = word_at(in->at + 4, parser->swapped);
    if (size < BLOCK_FRAME || size % 4)
        return refuse(parser, "a block has an impossible length");
    if (in->left < size)
        return need(parser, size);
    if (word_at(in->at + size - 4, parser->swapped) != size)
        return refuse(parser, "a block's two lengths differ");
    struct cursor body = cursor_of(cursor_take(in, size).at + 8, size - BLOCK_FRAME);
    switch (type) {
    case BLOCK_SECTION:
        return read_section(parser, body);
    case BLOCK_INTERFACE:
        return read_interface(parser, body);
    case BLOCK_OLD_PACKET:
    case BLOCK_SIMPLE_PACKET:
    case BLOCK_PACKET:
        return read_packet(parser, type, body, out);
    default:
        return PARSE_OTHER;
    }
}

static __attribute__((noinline)) enum parse_status
next_slowly(struct capture_parser *parser, struct cursor *in, struct capture_packet *out) {
    if (parser->format == CAPTURE_UNKNOWN) {
        if (in->left < CAPTURE_MAGIC_SIZE)
            return need(parser, CAPTURE_MAGIC_SIZE);
        if (!capture_recognise(*in))
            return refuse(parser, "not a pcap or pcapng file");
        parser->format = word_at(in->at, false) == BLOCK_SECTION ? CAPTURE_PCAPNG : CAPTURE_PCAP;
    }
    enum parse_status status;
    if (parser->format == CAPTURE_PCAP) {
        status = read_pcap_header(parser, in);
        return status == PARSE_OK ? next_pcap(parser, in, out) : status;
    }
    do
        status = read_block(parser, in, out);
    while (status == PARSE_OTHER);
    return status;
}

enum parse_status capture_next(struct capture_parser *parser, struct cursor *in,
                               struct capture_packet *out) {
    return parser->header_size ? next_pcap(parser, in, out) : next_slowly(parser, in, out);
}

void capture_parser_free(struct capture_parser *parser) {
    free(parser->interfaces);
    *parser = (struct capture_parser){0};
}
