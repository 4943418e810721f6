/* SHA-256's compression function (FIPS 180-4) for a few blocks side by side, which the processor's
 * SHA instructions do in little more time than one. Elsewhere it is libcrypto's.
 * By tests/tools/quic_speed.c, libcrypto takes 1.7 times as long to derive a QUIC Initial's keys.
 */
#pragma once
#include "parsers/base/base.h"

typedef uint32_t sha256_quad __attribute__((vector_size(16))); /* words as numbers, not as bytes */

struct sha256_state {
    sha256_quad quads[2];
};

struct sha256_block {
    sha256_quad quads[4];
};

extern const struct sha256_state sha256_start;

/* Gives the state after each of 1 to 3 blocks, all from `state`. */
typedef void sha256_fn(const struct sha256_state *state, const struct sha256_block *blocks,
                       size_t count, struct sha256_state *out);

sha256_fn *sha256_compressor(bool portable); /* `portable` declines the SHA instructions */
