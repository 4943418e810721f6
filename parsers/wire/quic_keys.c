/* HKDF (RFC 5869) where every message fits one block, so a set of keys takes 14 runs of SHA-256's
 * compression function and nothing else. */
#include "parsers/wire/digest.h"

#include "parsers/wire/quic_keys.h"

#include <endian.h>
#include <string.h>

enum { SALT_SIZE = 20, INNER_PAD = 0x36, OUTER_PAD = 0x5c };

struct labels {
    const char *key, *iv, *header_key;
};

static const struct labels v1_labels = {"tls13 quic key", "tls13 quic iv", "tls13 quic hp"};
static const struct labels v2_labels = {"tls13 quicv2 key", "tls13 quicv2 iv", "tls13 quicv2 hp"};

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

static void absorb_key(const uint8_t *key, size_t size, uint8_t pad, uint32_t state[8]) {
    uint8_t block[SHA256_CBLOCK] = {0};
    memcpy(block, key, size);
    for (size_t i = 0; i < sizeof block; i++)
        block[i] ^= pad;
    SHA256_CTX hash;
    SHA256_Init(&hash);
    SHA256_Transform(&hash, block);
    memcpy(state, hash.h, sizeof hash.h);
}

static void hmac_key_init(struct hmac_key *out, const uint8_t *key, size_t size) {
    absorb_key(key, size, INNER_PAD, out->inner);
    absorb_key(key, size, OUTER_PAD, out->outer);
}

/* Pads the `size` bytes that start `block`, which is zero after them, and hashes them after the
 * key block. Leaves the digest at the start of `block` and the padding after it. */
static void finish_hash(const uint32_t state[8], uint8_t block[SHA256_CBLOCK], size_t size) {
    size_t bits = 8 * (SHA256_CBLOCK + size);
    block[size] = 0x80;
    block[SHA256_CBLOCK - 2] = (uint8_t)(bits >> 8);
    block[SHA256_CBLOCK - 1] = (uint8_t)bits;
    SHA256_CTX hash;
    memcpy(hash.h, state, sizeof hash.h);
    SHA256_Transform(&hash, block);
    for (size_t i = 0; i < COUNT(hash.h); i++) {
        uint32_t word = htobe32(hash.h[i]);
        memcpy(block + i * sizeof word, &word, sizeof word);
    }
}

/* In place, for a message of under 32 bytes. */
static void hmac(const struct hmac_key *key, uint8_t block[SHA256_CBLOCK], size_t size) {
    finish_hash(key->inner, block, size);
    finish_hash(key->outer, block, SHA256_DIGEST_LENGTH);
}

/* RFC 8446 section 7.1, with no context. */
static void expand_label(const struct hmac_key *secret, const char *label, uint8_t *out,
                         size_t size) {
    size_t length = strlen(label);
    uint8_t block[SHA256_CBLOCK] = {0, (uint8_t)size, (uint8_t)length};
    memcpy(block + 3, label, length + 1); /* its NUL serves as the context's length */
    block[length + 4] = 1;                /* the number of this block of output */
    hmac(secret, block, length + 5);
    memcpy(out, block, size);
}

void quic_salts_init(struct quic_salts *salts) {
    for (size_t i = 0; i < COUNT(salts_of); i++)
        hmac_key_init(&salts->of[i], (const uint8_t *)salts_of[i], SALT_SIZE);
}

void quic_derive_keys(const struct quic_salts *salts, enum quic_family family, struct cursor id,
                      struct quic_keys *out) {
    uint8_t block[SHA256_CBLOCK] = {0};
    if (id.left)
        memcpy(block, id.at, id.left);
    hmac(&salts->of[family], block, id.left);

    struct hmac_key secret;
    hmac_key_init(&secret, block, SHA256_DIGEST_LENGTH);
    expand_label(&secret, "tls13 client in", block, SHA256_DIGEST_LENGTH);
    hmac_key_init(&secret, block, SHA256_DIGEST_LENGTH);

    const struct labels *labels = family == QUIC_V2 ? &v2_labels : &v1_labels;
    expand_label(&secret, labels->key, out->key, sizeof out->key);
    expand_label(&secret, labels->iv, out->iv, sizeof out->iv);
    expand_label(&secret, labels->header_key, out->header_key, sizeof out->header_key);
}
