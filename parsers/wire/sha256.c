#include "parsers/wire/sha256.h"

#include <endian.h>
#include <string.h>

#include "parsers/wire/digest.h"

#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>
#endif

const struct sha256_state sha256_start = {{{0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a},
                                           {0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19}}};

static void portable_compress(const struct sha256_state *state, const struct sha256_block *blocks,
                              size_t count, struct sha256_state *out) {
    for (size_t lane = 0; lane < count; lane++) {
        uint32_t words[16];
        for (size_t i = 0; i < COUNT(words); i++)
            words[i] = htobe32(blocks[lane].quads[i / 4][i % 4]);
        SHA256_CTX hash;
        memcpy(hash.h, state, sizeof hash.h);
        SHA256_Transform(&hash, (const uint8_t *)words);
        memcpy(&out[lane], hash.h, sizeof hash.h);
    }
}

#ifdef __x86_64__
#define SHA_NI __attribute__((target("sha,sse4.1")))

enum { LANES = 3 };

static const sha256_quad round_constants[16] = {{0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5},
                                                {0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5},
                                                {0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3},
                                                {0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174},
                                                {0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc},
                                                {0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da},
                                                {0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7},
                                                {0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967},
                                                {0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13},
                                                {0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85},
                                                {0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3},
                                                {0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070},
                                                {0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5},
                                                {0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3},
                                                {0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208},
                                                {0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2}};

/* The instructions keep the state's words as ABEF and CDGH, from the top down. */
SHA_NI static inline __attribute__((always_inline)) void
native_lanes(const struct sha256_state *state, const struct sha256_block *blocks, size_t count,
             struct sha256_state *out) {
    __m128i badc = _mm_shuffle_epi32((__m128i)state->quads[0], 0xb1);
    __m128i hgfe = _mm_shuffle_epi32((__m128i)state->quads[1], 0x1b);
    __m128i first_abef = _mm_alignr_epi8(badc, hgfe, 8),
            first_cdgh = _mm_blend_epi16(hgfe, badc, 0xf0);
    __m128i abef[LANES], cdgh[LANES], words[LANES][4];
    for (size_t lane = 0; lane < count; lane++) {
        abef[lane] = first_abef;
        cdgh[lane] = first_cdgh;
        memcpy(words[lane], &blocks[lane], sizeof words[lane]);
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < COUNT(round_constants); i++) {
#pragma GCC unroll 3
        for (size_t lane = 0; lane < count; lane++) {
            __m128i *last = words[lane];
            if (i >= 4) {
                __m128i sum =
                    _mm_add_epi32(_mm_sha256msg1_epu32(last[i % 4], last[(i + 1) % 4]),
                                  _mm_alignr_epi8(last[(i + 3) % 4], last[(i + 2) % 4], 4));
                last[i % 4] = _mm_sha256msg2_epu32(sum, last[(i + 3) % 4]);
            }
            __m128i added = _mm_add_epi32(last[i % 4], (__m128i)round_constants[i]);
            cdgh[lane] = _mm_sha256rnds2_epu32(cdgh[lane], abef[lane], added);
            abef[lane] =
                _mm_sha256rnds2_epu32(abef[lane], cdgh[lane], _mm_shuffle_epi32(added, 0x0e));
        }
    }
    for (size_t lane = 0; lane < count; lane++) {
        __m128i abef_up = _mm_shuffle_epi32(_mm_add_epi32(abef[lane], first_abef), 0x1b);
        __m128i ghcd = _mm_shuffle_epi32(_mm_add_epi32(cdgh[lane], first_cdgh), 0xb1);
        out[lane].quads[0] = (sha256_quad)_mm_blend_epi16(abef_up, ghcd, 0xf0);
        out[lane].quads[1] = (sha256_quad)_mm_alignr_epi8(ghcd, abef_up, 8);
    }
}

SHA_NI static void native_compress(const struct sha256_state *state,
                                   const struct sha256_block *blocks, size_t count,
                                   struct sha256_state *out) {
    if (count == 1)
        native_lanes(state, blocks, 1, out);
    else if (count == 2)
        native_lanes(state, blocks, 2, out);
    else
        native_lanes(state, blocks, LANES, out);
}

sha256_fn *sha256_compressor(bool portable) {
    unsigned eax, features, ecx, edx;
    bool supported = __builtin_cpu_supports("sse4.1") &&
                     __get_cpuid_count(7, 0, &eax, &features, &ecx, &edx) && (features & bit_SHA);
    return supported && !portable ? native_compress : portable_compress;
}
#else
sha256_fn *sha256_compressor(bool portable) {
    (void)portable;
    return portable_compress;
}
#endif
