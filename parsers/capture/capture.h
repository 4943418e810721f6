/* pcap and pcapng files (draft-ietf-opsawg-pcap and -pcapng), one record at a time. libpcap copies
 * each packet, and refuses a pcapng whose interfaces differ. */
#pragma once
#include "parsers/base/cursor.h"

enum {
    CAPTURE_MAGIC_SIZE = 4,
    CAPTURE_RECORD_MAX = 16 << 20,
    CAPTURE_INTERFACES_MAX = 1 << 16, /* in one section */
};

/* The two sizes lie apart, since a copy that read them as one word would stall on their stores. */
struct capture_packet {
    const uint8_t *data;
    uint32_t captured;
    uint32_t link;   /* a LINKTYPE_ number */
    nanos time;      /* 0 where the file's is not between the epoch and TIME_MAX */
    uint32_t length; /* on the wire */
};

enum capture_format { CAPTURE_UNKNOWN, CAPTURE_PCAP, CAPTURE_PCAPNG };

/* A zeroed struct stands at the start of a file. */
struct capture_parser {
    enum capture_format format;
    const char *problem; /* after PARSE_BAD or PARSE_TOO_BIG */
    size_t wanted;       /* after PARSE_NEED_MORE: the bytes that the next record needs, at least */

    bool swapped;
    uint32_t link, tick, header_size; /* pcap; `tick` is in nanoseconds */
    struct capture_interface *interfaces;
    size_t interface_count;
    nanos last_time; /* for pcapng's simple packets, which have none */
};

bool capture_recognise(struct cursor start); /* needs CAPTURE_MAGIC_SIZE bytes */
/* Takes whole records from `in`, up to and with the next packet, which points into `in`. After
 * PARSE_NEED_MORE, call again with what is left of `in` and the bytes that follow it. */
MUST_USE enum parse_status capture_next(struct capture_parser *parser, struct cursor *in,
                                        struct capture_packet *out);
void capture_parser_free(struct capture_parser *parser);
