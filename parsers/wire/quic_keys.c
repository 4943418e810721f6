/* HKDF (RFC 5869) where every message fits one block, so a set of keys takes 14 runs of SHA-256's
 * compression function, two or three at a time, and nothing else. */
#include "parsers/wire/quic_keys.h"

#include <endian.h>
#include <string.h>

enum { SALT_SIZE = 20, INNER_PAD = 0x36363636, OUTER_PAD = 0x5c5c5c5c, KEYS_DERIVED = 3 };

static const char *const salts_of[QUIC_UNKNOWN] = {
    [QUIC_V1] = "\x38\x76\x2c\xf7\xf5\x59\x34\xb3\x4d\x17\x9a\xe6\xa4\xc8\x0c\xad\xcc\xbb\x7f\x0a",
    [QUIC_V2] = "\x0d\xed\xe3\xde\xf7\x00\xa6\xdb\x81\x93\x81\xbe\x6e\x26\x9d\xcb\xf9\xbd\x2e\xd9",
    [QUIC_DRAFT_29] =
        "\xaf\xbf\xec\x28\x99\x93\xd2\x4c\x9e\x97\x86\xf1\x9c\x61\x11\xe0\x43\x90\xa8\x99",
    [QUIC_DRAFT_23] =
        "\xc3\xee\xf7\x12\xc7\x2e\xbb\x5a\x11\xa7\xd2\x43\x2b\xb4\x63\x65\xbe\xf9\xf5\x02",
};

enum quic_family quic_family_of(uint32_t version) {
    if (version == 1)
        return QUIC_V1;
    if (version == 0x6b3343cf)
        return QUIC_V2;
    if (version == 0xfaceb002) /* mvfst's name for draft 27 */
        return QUIC_DRAFT_23;
    uint32_t draft = version - 0xff000000;
    if (draft < 23 || draft > 34)
        return QUIC_UNKNOWN;
    if (draft >= 33)
        return QUIC_V1;
    return draft >= 29 ? QUIC_DRAFT_29 : QUIC_DRAFT_23;
}

/* Bytes as the words of a block that follows a key block. */
static struct sha256_block pad_message(const void *message, size_t size) {
    uint32_t words[16] = {0};
    if (size)
        memcpy(words, message, size);
    ((uint8_t *)words)[size] = 0x80;
    struct sha256_block block;
    for (size_t i = 0; i < COUNT(words); i++)
        block.quads[i / 4][i % 4] = be32toh(words[i]);
    block.quads[3][3] = (uint32_t)(8 * (sizeof block + size));
    return block;
}

/* RFC 8446 section 7.1, with no context. */
static struct sha256_block pad_label(const char *label, size_t size) {
    size_t length = strlen(label);
    uint8_t info[32] = {0, (uint8_t)size, (uint8_t)length};
    memcpy(info + 3, label, length + 1); /* its NUL serves as the context's length */
    info[length + 4] = 1;                /* the number of this block of output */
    return pad_message(info, length + 5);
}

static struct hmac_key hmac_key_of(sha256_fn *compress, const struct sha256_state *key) {
    static const uint32_t pads[] = {INNER_PAD, OUTER_PAD};
    struct sha256_block blocks[2];
    for (size_t i = 0; i < 2; i++) {
        sha256_quad pad = {pads[i], pads[i], pads[i], pads[i]};
        blocks[i] = (struct sha256_block){{key->quads[0] ^ pad, key->quads[1] ^ pad, pad, pad}};
    }
    struct hmac_key out;
    compress(&sha256_start, blocks, 2, out.states);
    return out;
}

static void hmac(sha256_fn *compress, const struct hmac_key *key,
                 const struct sha256_block *messages, size_t count, struct sha256_state *out) {
    struct sha256_block outer[KEYS_DERIVED];
    compress(&key->states[0], messages, count, out);
    for (size_t i = 0; i < count; i++)
        outer[i] = (struct sha256_block){
            {out[i].quads[0], out[i].quads[1], {0x80000000}, {0, 0, 0, 8 * (64 + 32)}}};
    compress(&key->states[1], outer, count, out);
}

void quic_schedule_init(struct quic_schedule *schedule, bool portable) {
    static const char *const labels[2][KEYS_DERIVED] = {
        {"tls13 quic key", "tls13 quic iv", "tls13 quic hp"},
        {"tls13 quicv2 key", "tls13 quicv2 iv", "tls13 quicv2 hp"}};
    schedule->compress = sha256_compressor(portable);
    for (size_t i = 0; i < COUNT(salts_of); i++) {
        struct sha256_state salt = {0};
        for (size_t at = 0; at < SALT_SIZE; at++)
            salt.quads[at / 16][at / 4 % 4] |= (uint32_t)(uint8_t)salts_of[i][at]
                                               << (24 - at % 4 * 8);
        schedule->salts[i] = hmac_key_of(schedule->compress, &salt);
    }
    schedule->client_label = pad_label("tls13 client in", sizeof(struct sha256_state));
    for (size_t set = 0; set < COUNT(labels); set++)
        for (size_t i = 0; i < KEYS_DERIVED; i++)
            schedule->labels[set][i] =
                pad_label(labels[set][i], i == 1 ? QUIC_IV_SIZE : QUIC_KEY_SIZE);
}

static void write_bytes(uint8_t *out, const struct sha256_state *digest, size_t size) {
    for (size_t i = 0; i < size / 4; i++) {
        uint32_t word = htobe32(digest->quads[0][i]);
        memcpy(out + 4 * i, &word, sizeof word);
    }
}

void quic_derive_keys(const struct quic_schedule *schedule, enum quic_family family,
                      struct cursor id, struct quic_keys *out) {
    sha256_fn *compress = schedule->compress;
    struct sha256_block message = pad_message(id.at, id.left);
    struct sha256_state digests[KEYS_DERIVED];
    hmac(compress, &schedule->salts[family], &message, 1, digests);
    struct hmac_key secret = hmac_key_of(compress, digests);
    hmac(compress, &secret, &schedule->client_label, 1, digests);
    secret = hmac_key_of(compress, digests);
    hmac(compress, &secret, schedule->labels[family == QUIC_V2], KEYS_DERIVED, digests);
    write_bytes(out->key, &digests[0], sizeof out->key);
    write_bytes(out->iv, &digests[1], sizeof out->iv);
    write_bytes(out->header_key, &digests[2], sizeof out->header_key);
}
