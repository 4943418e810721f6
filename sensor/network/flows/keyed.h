/* Keyed hashes for tables that traffic fills, at one multiplication for 16 bytes. The key is random
 * for each process and no hash ever leaves it, so a sender cannot work out what collides. */
#pragma once
#include "parsers/base/ip.h"
#include "sensor/base/hash.h"

struct hash_key {
    uint64_t words[4];
};

/* For results that must be the same in every run. */
static const struct hash_key public_hash_key = {
    {0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9, 0x94d049bb133111eb, 0xd6e8feb86659fd93}};

static inline struct hash_key hash_key_secret(void) {
    struct hash_key key;
    for (uint64_t i = 0; i < COUNT(key.words); i++)
        key.words[i] = hash_keyed(hash_secret(), &i, sizeof i);
    return key;
}

static inline uint64_t fold_product(uint64_t a, uint64_t b) {
    __uint128_t product = (__uint128_t)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t load64(const void *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static inline uint64_t keyed_block(const struct hash_key *key, const void *sixteen, uint64_t seed) {
    return fold_product(load64(sixteen) ^ key->words[0],
                        load64((const uint8_t *)sixteen + 8) ^ key->words[1] ^ seed);
}

static inline uint64_t keyed_endpoint(const struct hash_key *key, const struct ip *ip,
                                      uint16_t port) {
    return fold_product(keyed_block(key, ip, 0) ^ key->words[2], port ^ key->words[3]);
}

static inline uint64_t keyed_address(const struct hash_key *key, const struct ip *ip) {
    return keyed_endpoint(key, ip, 0);
}

static inline uint64_t keyed_bytes(const struct hash_key *key, const void *bytes, size_t size) {
    const uint8_t *at = bytes;
    uint64_t hash = 0;
    if (size >= 16) {
        for (size_t done = 0; done + 16 < size; done += 16)
            hash = keyed_block(key, at + done, hash);
        hash = keyed_block(key, at + size - 16, hash);
    } else if (size >= 8) {
        hash = fold_product(load64(at) ^ key->words[0], load64(at + size - 8) ^ key->words[1]);
    } else {
        for (size_t i = 0; i < size; i++)
            hash = hash << 8 | at[i];
    }
    return fold_product(hash ^ key->words[2], size ^ key->words[3]);
}
