/* GCM itself is libcrypto's, through the interface that takes the block cipher as a function. */
#include "parsers/wire/aes.h"

#include <endian.h>
#include <openssl/evp.h>
#include <openssl/modes.h>
#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>
#endif

enum { ROUNDS = 10, LANES = 8 };

struct aes {
    _Alignas(AES_SIZE) uint8_t round_keys[ROUNDS + 1][AES_SIZE];
    const struct backend *backend;
    EVP_CIPHER_CTX *cipher; /* for the portable back end */
    GCM128_CONTEXT *gcm;
};

struct backend {
    void (*set_key)(struct aes *aes, const uint8_t key[AES_SIZE]);
    block128_f encrypt_block;
    ctr128_f apply_counter; /* counts in the last 32 bits */
};

static uint32_t counter_of(const uint8_t block[AES_SIZE]) {
    uint32_t counter;
    memcpy(&counter, block + GCM_NONCE_SIZE, sizeof counter);
    return be32toh(counter);
}

static void portable_set_key(struct aes *aes, const uint8_t key[AES_SIZE]) {
    EVP_EncryptInit_ex(aes->cipher, NULL, NULL, key, NULL);
}

static void portable_block(const uint8_t in[AES_SIZE], uint8_t out[AES_SIZE], const void *context) {
    const struct aes *aes = context;
    EVP_Cipher(aes->cipher, out, in, AES_SIZE);
}

/* GCM never passes the same bytes as `in` and `out` here, so `out` can hold the key stream. */
static void portable_counter(const uint8_t *in, uint8_t *out, size_t blocks, const void *context,
                             const uint8_t first[AES_SIZE]) {
    const struct aes *aes = context;
    for (size_t i = 0; i < blocks; i++) {
        uint32_t counter = htobe32(counter_of(first) + (uint32_t)i);
        memcpy(out + i * AES_SIZE, first, GCM_NONCE_SIZE);
        memcpy(out + i * AES_SIZE + GCM_NONCE_SIZE, &counter, sizeof counter);
    }
    EVP_Cipher(aes->cipher, out, out, (unsigned)(blocks * AES_SIZE));
    for (size_t i = 0; i < blocks * AES_SIZE; i++)
        out[i] ^= in[i];
}

static const struct backend portable_backend = {portable_set_key, portable_block, portable_counter};

#ifdef __x86_64__
#define AES_NI __attribute__((target("aes,sse4.1")))

/* FIPS 197 section 5.2. With the last word rotated into all four columns, ShiftRows changes
 * nothing, so a last round does SubWord and adds the constant. */
AES_NI static void native_set_key(struct aes *aes, const uint8_t key[AES_SIZE]) {
    static const uint8_t constants[ROUNDS] = {1, 2, 4, 8, 16, 32, 64, 128, 27, 54};
    __m128i *round_keys = (__m128i *)aes->round_keys;
    __m128i words = round_keys[0] = _mm_loadu_si128((const __m128i *)key);
    for (size_t round = 0; round < ROUNDS; round++) {
        __m128i last = _mm_shuffle_epi8(words, _mm_set1_epi32(0x0c0f0e0d));
        last = _mm_aesenclast_si128(last, _mm_set1_epi32(constants[round]));
        words ^= _mm_slli_si128(words, 4);
        words ^= _mm_slli_si128(words, 8);
        words = round_keys[round + 1] = words ^ last;
    }
}

/* Several blocks at a time hide each instruction's latency. */
AES_NI static inline void native_encrypt(const struct aes *aes, __m128i *blocks, size_t count) {
    const __m128i *round_keys = (const __m128i *)aes->round_keys;
    for (size_t i = 0; i < count; i++)
        blocks[i] ^= round_keys[0];
    for (size_t round = 1; round < ROUNDS; round++)
        for (size_t i = 0; i < count; i++)
            blocks[i] = _mm_aesenc_si128(blocks[i], round_keys[round]);
    for (size_t i = 0; i < count; i++)
        blocks[i] = _mm_aesenclast_si128(blocks[i], round_keys[ROUNDS]);
}

AES_NI static void native_block(const uint8_t in[AES_SIZE], uint8_t out[AES_SIZE],
                                const void *context) {
    __m128i block = _mm_loadu_si128((const __m128i *)in);
    native_encrypt(context, &block, 1);
    _mm_storeu_si128((__m128i *)out, block);
}

AES_NI static void native_counter(const uint8_t *in, uint8_t *out, size_t blocks,
                                  const void *context, const uint8_t first[AES_SIZE]) {
    __m128i nonce = _mm_loadu_si128((const __m128i *)first);
    uint32_t counter = counter_of(first);
    for (size_t done = 0; done < blocks; done += LANES) {
        __m128i stream[LANES];
        for (size_t i = 0; i < LANES; i++)
            stream[i] = _mm_insert_epi32(nonce, (int)htobe32(counter++), 3);
        native_encrypt(context, stream, LANES);
        for (size_t i = 0; i < MIN(LANES, blocks - done); i++)
            _mm_storeu_si128((__m128i *)out + done + i,
                             _mm_loadu_si128((const __m128i *)in + done + i) ^ stream[i]);
    }
}

/* Two blocks in each instruction. The counter is kept in little-endian order, to add to it. */
__attribute__((target("vaes,avx2,aes"))) static void wide_counter(const uint8_t *in, uint8_t *out,
                                                                  size_t blocks,
                                                                  const void *context,
                                                                  const uint8_t first[AES_SIZE]) {
    enum { PAIRS = 6 };
    const struct aes *aes = context;
    const __m128i *round_keys = (const __m128i *)aes->round_keys;
    __m256i order =
        _mm256_broadcastsi128_si256(_mm_set_epi32(0x0c0d0e0f, 0x0b0a0908, 0x07060504, 0x03020100));
    __m256i counters = _mm256_shuffle_epi8(
        _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)first)), order);
    counters = _mm256_add_epi32(counters, _mm256_set_epi32(1, 0, 0, 0, 0, 0, 0, 0));
    size_t done = 0;
    for (; blocks - done >= 2 * PAIRS; done += 2 * PAIRS) {
        __m256i stream[PAIRS];
        for (size_t i = 0; i < PAIRS; i++) {
            stream[i] =
                _mm256_shuffle_epi8(counters, order) ^ _mm256_broadcastsi128_si256(round_keys[0]);
            counters = _mm256_add_epi32(counters, _mm256_set_epi32(2, 0, 0, 0, 2, 0, 0, 0));
        }
        for (size_t round = 1; round < ROUNDS; round++)
            for (size_t i = 0; i < PAIRS; i++)
                stream[i] =
                    _mm256_aesenc_epi128(stream[i], _mm256_broadcastsi128_si256(round_keys[round]));
        for (size_t i = 0; i < PAIRS; i++) {
            size_t at = (done + 2 * i) * AES_SIZE;
            __m256i pad = _mm256_aesenclast_epi128(stream[i],
                                                   _mm256_broadcastsi128_si256(round_keys[ROUNDS]));
            _mm256_storeu_si256((__m256i *)(out + at),
                                _mm256_loadu_si256((const __m256i *)(in + at)) ^ pad);
        }
    }
    uint8_t next[AES_SIZE];
    _mm_storeu_si128((__m128i *)next, _mm256_castsi256_si128(_mm256_shuffle_epi8(counters, order)));
    native_counter(in + done * AES_SIZE, out + done * AES_SIZE, blocks - done, context, next);
}

static const struct backend *best_backend(void) {
    static const struct backend wide = {native_set_key, native_block, wide_counter};
    unsigned eax, ebx, features, edx;
    if (__builtin_cpu_supports("aes") && __builtin_cpu_supports("avx2") &&
        __get_cpuid_count(7, 0, &eax, &ebx, &features, &edx) && (features & bit_VAES))
        return &wide;
    static const struct backend native = {native_set_key, native_block, native_counter};
    bool supported = __builtin_cpu_supports("aes") && __builtin_cpu_supports("sse4.1");
    return supported ? &native : &portable_backend;
}
#else
static const struct backend *best_backend(void) {
    return &portable_backend;
}
#endif

struct aes *aes_new(bool portable) {
    static const uint8_t any_key[AES_SIZE];
    struct aes *aes = calloc(1, sizeof *aes);
    if (!aes)
        return NULL;
    aes->backend = portable ? &portable_backend : best_backend();
    bool ready = true;
    if (aes->backend == &portable_backend) {
        aes->cipher = EVP_CIPHER_CTX_new();
        ready =
            aes->cipher && EVP_EncryptInit_ex(aes->cipher, EVP_aes_128_ecb(), NULL, any_key, NULL);
    }
    aes->gcm = ready ? CRYPTO_gcm128_new(aes, aes->backend->encrypt_block) : NULL;
    if (aes->gcm)
        return aes;
    aes_free(aes);
    return NULL;
}

void aes_free(struct aes *aes) {
    if (!aes)
        return;
    CRYPTO_gcm128_release(aes->gcm);
    EVP_CIPHER_CTX_free(aes->cipher);
    free(aes);
}

void aes_set_key(struct aes *aes, const uint8_t key[AES_SIZE]) {
    aes->backend->set_key(aes, key);
}

void aes_encrypt_block(const struct aes *aes, const uint8_t in[AES_SIZE], uint8_t out[AES_SIZE]) {
    aes->backend->encrypt_block(in, out, aes);
}

bool aes_gcm_open(struct aes *aes, const uint8_t nonce[GCM_NONCE_SIZE], struct cursor associated,
                  struct cursor sealed, const uint8_t *tag, uint8_t *out) {
    CRYPTO_gcm128_init(aes->gcm, aes, aes->backend->encrypt_block);
    CRYPTO_gcm128_setiv(aes->gcm, nonce, GCM_NONCE_SIZE);
    return CRYPTO_gcm128_aad(aes->gcm, associated.at, associated.left) == 0 &&
           CRYPTO_gcm128_decrypt_ctr32(aes->gcm, sealed.at, out, sealed.left,
                                       aes->backend->apply_counter) == 0 &&
           (!tag || CRYPTO_gcm128_finish(aes->gcm, tag, GCM_TAG_SIZE) == 0);
}
