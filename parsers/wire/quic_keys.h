/* The keys of a client's Initial packets, which anyone can derive (RFC 9001 section 5.2). */
#pragma once
#include "parsers/base/cursor.h"
#include "parsers/wire/sha256.h"

enum { QUIC_ID_LONGEST = 20, QUIC_KEY_SIZE = 16, QUIC_IV_SIZE = 12 };

/* Versions that share a salt and labels. */
enum quic_family {
    QUIC_V1,
    QUIC_V2,
    QUIC_DRAFT_29,
    QUIC_DRAFT_23,
    QUIC_UNKNOWN, /* also their count */
};

struct quic_keys {
    uint8_t key[QUIC_KEY_SIZE], iv[QUIC_IV_SIZE], header_key[QUIC_KEY_SIZE];
};

/* SHA-256's state after each of HMAC's two key blocks. */
struct hmac_key {
    struct sha256_state states[2];
};

/* All that does not depend on the connection. */
struct quic_schedule {
    sha256_fn *compress;
    struct hmac_key salts[QUIC_UNKNOWN];
    struct sha256_block client_label, labels[2][3];
};

enum quic_family quic_family_of(uint32_t version);
void quic_schedule_init(struct quic_schedule *schedule, bool portable); /* as sha256_compressor() */
/* `id` is the client's first destination connection ID, of at most QUIC_ID_LONGEST bytes. */
void quic_derive_keys(const struct quic_schedule *schedule, enum quic_family family,
                      struct cursor id, struct quic_keys *out);
