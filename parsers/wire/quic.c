#include "parsers/wire/quic.h"

#include <endian.h>
#include <stdlib.h>

#include "parsers/wire/aes.h"
#include "parsers/wire/prefix.h"
#include "parsers/wire/quic_keys.h"

enum {
    LONG_FORM = 0x80,
    NUMBER_LONGEST = 4,
    DATAGRAM_LONGEST = 65536,
    RANGES_KEPT = 128,
    FRAME_PADDING = 0,
    FRAME_PING = 1,
    FRAME_ACK = 2,
    FRAME_ACK_ECN = 3,
    FRAME_CRYPTO = 6,
    FRAME_CONNECTION_CLOSE = 0x1c,
};

struct range {
    uint16_t start, end;
};

/* What a flow keeps between datagrams: this, up to the end of its last range. */
struct assembly {
    uint8_t family; /* of `keys`; QUIC_UNKNOWN before the first packet */
    uint8_t id_size, id[QUIC_ID_LONGEST];
    struct quic_keys keys;
    uint16_t range_count;
    struct range ranges[RANGES_KEPT]; /* sorted, with gaps between them */
    uint8_t bytes[TLS_HELLO_MAX];
};

struct quic_reader {
    struct aes *aes;
    struct quic_schedule schedule;
    struct assembly assembly;
    bool overflowed;                  /* a piece of this datagram did not fit the assembly */
    uint8_t opened[DATAGRAM_LONGEST]; /* one packet without its protection */
};

struct long_packet {
    enum quic_kind kind;
    enum quic_family family;
    struct cursor id;     /* the destination's */
    struct cursor header; /* up to the packet number */
    struct cursor sealed; /* the packet number, the frames and the tag */
    size_t missing;       /* bytes of `sealed` that the capture cut off */
};

struct quic_reader *quic_reader_new(void) {
    struct quic_reader *reader = calloc(1, sizeof *reader);
    if (!reader)
        return NULL;
    quic_schedule_init(&reader->schedule, false);
    reader->aes = aes_new(false);
    if (reader->aes)
        return reader;
    free(reader);
    return NULL;
}

void quic_reader_free(struct quic_reader *reader) {
    if (reader)
        aes_free(reader->aes);
    free(reader);
}

/* RFC 9000 section 16. */
static inline uint64_t take_varint(struct cursor *from) {
    uint32_t first = cursor_uint(from, 1);
    uint64_t value = first & 0x3f;
    for (unsigned more = (1U << (first >> 6)) - 1; more; more--)
        value = value << 8 | cursor_uint(from, 1);
    return value;
}

static enum quic_kind take_kind(struct cursor *datagram, enum quic_family *family) {
    static const enum quic_kind v1_kinds[] = {QUIC_INITIAL, QUIC_LATER, QUIC_LATER, QUIC_RETRY};
    uint32_t first = cursor_uint(datagram, 1);
    if (!(first & LONG_FORM))
        return QUIC_NONE;
    *family = quic_family_of(cursor_uint(datagram, 4));
    if (*family == QUIC_UNKNOWN)
        return QUIC_NONE;
    /* Version 2 adds one to each type. */
    return v1_kinds[((first >> 4) - (*family == QUIC_V2)) & 3];
}

enum quic_kind quic_kind_of(struct cursor datagram) {
    enum quic_family family;
    return take_kind(&datagram, &family);
}

/* RFC 9000 section 17.2. False at anything that has no length, which ends the datagram. */
static bool take_long_packet(struct cursor *datagram, struct long_packet *out) {
    struct cursor start = *datagram;
    out->kind = take_kind(datagram, &out->family);
    if (out->kind != QUIC_INITIAL && out->kind != QUIC_LATER)
        return false;
    out->id = cursor_sized(datagram, 1);
    cursor_sized(datagram, 1); /* the source's ID */
    if (out->kind == QUIC_INITIAL)
        cursor_take(datagram, take_varint(datagram)); /* the token */
    size_t size = take_varint(datagram);
    out->header = cursor_of(start.at, start.left - datagram->left);
    out->sealed = prefix_take(datagram, size);
    out->missing = size - out->sealed.left;
    return !datagram->overrun && out->id.left <= QUIC_ID_LONGEST;
}

/* Most of an Initial is padding. */
static inline void skip_padding(struct cursor *frames) {
    const uint8_t *at = frames->at;
    size_t size = 0, left = frames->left;
    for (uint64_t words[4]; left - size >= sizeof words; size += sizeof words) {
        memcpy(words, at + size, sizeof words);
        if (words[0] | words[1] | words[2] | words[3]) {
            size_t zeros =
                (size_t)!words[0] + !(words[0] | words[1]) + !(words[0] | words[1] | words[2]);
            cursor_take(frames,
                        size + 8 * zeros + (size_t)__builtin_ctzll(le64toh(words[zeros])) / 8);
            return;
        }
    }
    while (size < left && at[size] == 0)
        size++;
    cursor_take(frames, size);
}

/* Passes over a frame that says nothing of the hello. False if no Initial may hold it. */
static inline bool skip_frame(uint64_t type, struct cursor *frames) {
    switch (type) {
    case FRAME_PADDING:
        skip_padding(frames);
        return true;
    case FRAME_PING:
        return true;
    case FRAME_ACK:
    case FRAME_ACK_ECN: {
        take_varint(frames); /* largest acknowledged */
        take_varint(frames); /* delay */
        uint64_t numbers = 2 * take_varint(frames) + 1 + (type == FRAME_ACK_ECN ? 3 : 0);
        for (; numbers && !frames->overrun; numbers--)
            take_varint(frames);
        return true;
    }
    case FRAME_CONNECTION_CLOSE:
        take_varint(frames); /* error code */
        take_varint(frames); /* frame type */
        cursor_take(frames, take_varint(frames));
        return true;
    default:
        return false;
    }
}

static inline bool contradicts(const struct assembly *assembly, struct range held,
                               struct range piece, const uint8_t *bytes) {
    size_t start = MAX(piece.start, held.start), end = MIN(piece.end, held.end);
    return start < end &&
           memcmp(assembly->bytes + start, bytes + (start - piece.start), end - start) != 0;
}

/* False if there is no room for it. */
static inline bool add_piece(struct assembly *assembly, uint64_t offset, struct cursor data) {
    if (data.left == 0)
        return true;
    if (offset + data.left > sizeof assembly->bytes)
        return false;
    struct range piece = {(uint16_t)offset, (uint16_t)(offset + data.left)}, joined = piece;
    struct range *ranges = assembly->ranges;
    size_t count = assembly->range_count, first = 0, after = 0;
    for (size_t i = 0; i < count; i++) { /* pieces are shuffled, so a search would mispredict */
        first += ranges[i].end < piece.start;
        after += ranges[i].start <= piece.end;
    }
    for (size_t i = first; i < after; i++) {
        if (contradicts(assembly, ranges[i], piece, data.at)) {
            /* The client began anew, and two hellos must never mix. */
            count = first = after = 0;
            joined = piece;
            break;
        }
        joined = (struct range){MIN(joined.start, ranges[i].start), MAX(joined.end, ranges[i].end)};
    }
    if (after == first && count == RANGES_KEPT)
        return false;
    memmove(ranges + first + 1, ranges + after, (count - after) * sizeof *ranges);
    ranges[first] = joined;
    assembly->range_count = (uint16_t)(count + 1 - (after - first));
    memcpy(assembly->bytes + offset, data.at, data.left);
    return true;
}

/* Adds the CRYPTO frames to the assembly, up to the first frame that makes no sense. */
static void read_frames(struct quic_reader *reader, struct cursor frames, size_t missing) {
    while (frames.left) {
        uint64_t type = take_varint(&frames);
        if (type == FRAME_CRYPTO) {
            uint64_t offset = take_varint(&frames), size = take_varint(&frames);
            if (size > frames.left + missing)
                return;
            reader->overflowed |= !add_piece(&reader->assembly, offset, prefix_take(&frames, size));
        } else if (!skip_frame(type, &frames)) {
            return;
        }
    }
}

/* RFC 9001 sections 5.3 and 5.4. A packet whose tag was cut off cannot be authenticated. */
static bool open_packet(struct quic_reader *reader, const struct long_packet *packet,
                        const struct quic_keys *keys, struct cursor *frames) {
    struct cursor sealed = packet->sealed;
    uint8_t mask[AES_SIZE], nonce[QUIC_IV_SIZE];
    aes_set_key(reader->aes, keys->header_key);
    aes_encrypt_block(reader->aes, sealed.at + NUMBER_LONGEST, mask);

    uint8_t *header = memcpy(reader->opened, packet->header.at, packet->header.left);
    size_t header_size = packet->header.left;
    header[0] ^= mask[0] & 0x0f;
    memcpy(nonce, keys->iv, sizeof nonce);
    for (size_t i = 0, number_size = (header[0] & 3U) + 1; i < number_size; i++) {
        uint8_t byte = (uint8_t)cursor_uint(&sealed, 1) ^ mask[1 + i];
        header[header_size++] = byte;
        nonce[sizeof nonce - number_size + i] ^= byte;
    }

    struct cursor payload = prefix_take(&sealed, sealed.left + packet->missing - GCM_TAG_SIZE);
    *frames = cursor_of(header + header_size, payload.left);
    aes_set_key(reader->aes, keys->key);
    return aes_gcm_open(reader->aes, nonce, cursor_of(header, header_size), payload,
                        packet->missing ? NULL : sealed.at, header + header_size);
}

/* Without a tag, only frames that make sense right up to the cut show that the keys are right. */
static bool frames_make_sense(struct cursor frames, size_t missing) {
    bool has_crypto = false;
    while (frames.left) {
        uint32_t type = cursor_uint(&frames, 1);
        if (type == FRAME_CRYPTO) {
            uint64_t offset = take_varint(&frames), size = take_varint(&frames);
            if (size > frames.left + missing || offset > TLS_HELLO_MAX)
                return false;
            has_crypto |= prefix_take(&frames, size).left > 0;
        } else if (!skip_frame(type, &frames)) {
            return false;
        }
    }
    return has_crypto;
}

static bool read_with_keys(struct quic_reader *reader, const struct long_packet *packet,
                           const struct quic_keys *keys) {
    struct cursor frames;
    if (!open_packet(reader, packet, keys, &frames) ||
        (packet->missing && !frames_make_sense(frames, packet->missing)))
        return false;
    read_frames(reader, frames, packet->missing);
    return true;
}

static bool read_with_id(struct quic_reader *reader, const struct long_packet *packet,
                         struct cursor id) {
    struct assembly *assembly = &reader->assembly;
    struct quic_keys keys;
    quic_derive_keys(&reader->schedule, packet->family, id, &keys);
    if (!read_with_keys(reader, packet, &keys))
        return false;
    assembly->keys = keys;
    assembly->family = (uint8_t)packet->family;
    assembly->id_size = (uint8_t)id.left;
    memmove(assembly->id, id.at, id.left);
    return true;
}

/* Keys come from the client's first ID and stay when it adopts the server's, even if the version
 * changes. After a Retry they come from the ID in the packet. */
static bool read_initial(struct quic_reader *reader, const struct long_packet *packet) {
    struct assembly *assembly = &reader->assembly;
    if (packet->sealed.left < NUMBER_LONGEST + AES_SIZE)
        return false;
    if (assembly->family == packet->family) {
        if (read_with_keys(reader, packet, &assembly->keys))
            return true;
    } else if (assembly->family != QUIC_UNKNOWN) {
        if (read_with_id(reader, packet, cursor_of(assembly->id, assembly->id_size)))
            return true;
    }
    return read_with_id(reader, packet, packet->id);
}

enum parse_status quic_read_hello(struct quic_reader *reader, struct cursor saved,
                                  struct cursor datagram, struct tls_hello *out) {
    host_name_clear(&out->name);
    struct assembly *assembly = &reader->assembly;
    assembly->family = QUIC_UNKNOWN;
    assembly->range_count = 0;
    if (saved.left)
        memmove(assembly, saved.at, MIN(saved.left, sizeof *assembly));
    reader->overflowed = false;

    bool opened = false;
    datagram = prefix_take(&datagram, DATAGRAM_LONGEST);
    for (struct long_packet packet; take_long_packet(&datagram, &packet);)
        opened |= packet.kind == QUIC_INITIAL && read_initial(reader, &packet);
    if (!opened)
        return PARSE_OTHER;

    bool has_start = assembly->range_count && assembly->ranges[0].start == 0;
    enum parse_status status = tls_read_handshake(
        cursor_of(assembly->bytes, has_start ? assembly->ranges[0].end : 0), out);
    return status == PARSE_NEED_MORE && reader->overflowed ? PARSE_TOO_BIG : status;
}

struct cursor quic_saved(const struct quic_reader *reader) {
    const struct assembly *assembly = &reader->assembly;
    size_t used = assembly->range_count ? assembly->ranges[assembly->range_count - 1].end : 0;
    return cursor_of(assembly, offsetof(struct assembly, bytes) + used);
}

bool quic_saved_name(struct cursor saved, struct tls_hello *out) {
    struct cursor head = cursor_take(&saved, offsetof(struct assembly, bytes));
    if (saved.left == 0)
        return false;
    struct range first;
    memcpy(&first, head.at + offsetof(struct assembly, ranges), sizeof first);
    return first.start == 0 &&
           tls_read_handshake(prefix_take(&saved, first.end), out) != PARSE_OTHER &&
           out->name.length;
}
