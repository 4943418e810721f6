#define OPENSSL_SUPPRESS_DEPRECATED /* EVP would load its providers, which costs milliseconds */
#include "sensor/base/hash.h"

#include <endian.h>
#include <openssl/sha.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

#include "sensor/base/clock.h"

static inline uint64_t rotate(uint64_t value, int bits) {
    return value << bits | value >> (64 - bits);
}

static inline void sip_round(uint64_t v[4]) {
    v[0] += v[1];
    v[2] += v[3];
    v[1] = rotate(v[1], 13) ^ v[0];
    v[3] = rotate(v[3], 16) ^ v[2];
    v[0] = rotate(v[0], 32) + v[3];
    v[2] += v[1];
    v[1] = rotate(v[1], 17) ^ v[2];
    v[3] = rotate(v[3], 21) ^ v[0];
    v[2] = rotate(v[2], 32);
}

static inline void sip_absorb(uint64_t v[4], uint64_t word) {
    v[3] ^= word;
    sip_round(v);
    v[0] ^= word;
}

uint64_t hash_keyed(const uint64_t key[2], const void *bytes, size_t size) {
    uint64_t v[4] = {key[0] ^ 0x736f6d6570736575, key[1] ^ 0x646f72616e646f6d,
                     key[0] ^ 0x6c7967656e657261, key[1] ^ 0x7465646279746573};
    const uint8_t *at = bytes;
    size_t left = size;
    for (uint64_t word; left >= 8; at += 8, left -= 8) {
        memcpy(&word, at, 8);
        sip_absorb(v, le64toh(word));
    }
    uint64_t last = (uint64_t)size << 56;
    for (size_t i = 0; i < left; i++)
        last |= (uint64_t)at[i] << 8 * i;
    sip_absorb(v, last);
    v[2] ^= 0xff;
    for (int i = 0; i < 3; i++)
        sip_round(v);
    return v[0] ^ v[1] ^ v[2] ^ v[3];
}

static uint64_t secret[2];

static void choose_secret(void) {
    if (getrandom(secret, sizeof secret, 0) != sizeof secret) {
        secret[0] = (uint64_t)clock_wall();
        secret[1] = (uint64_t)clock_steady() ^ (uintptr_t)secret;
    }
}

const uint64_t *hash_secret(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_secret);
    return secret;
}

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size) {
    return hash_keyed((const uint64_t[2]){seed, 0}, bytes, size);
}

uint64_t hash_text(uint64_t seed, const char *text) {
    return hash_bytes(seed, text, text ? strlen(text) : 0);
}

uint64_t hash_number(uint64_t seed, uint64_t number) {
    number = htole64(number);
    return hash_bytes(seed, &number, sizeof number);
}

const char *id_make(char out[ID_SIZE], const char *format, ...) {
    char identity[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(identity, sizeof identity, format, args);
    va_end(args);
    uint8_t digest[SHA256_DIGEST_LENGTH];
    SHA256_CTX context;
    SHA256_Init(&context);
    SHA256_Update(&context, identity, strlen(identity));
    SHA256_Final(digest, &context);
    for (size_t i = 0; i < ID_SIZE - 1; i++)
        out[i] = "0123456789abcdef"[digest[i / 2] >> (i % 2 ? 0 : 4) & 15];
    out[ID_SIZE - 1] = '\0';
    return out;
}
