#include "parsers/wire/digest.h"

#include "parsers/wire/community_id.h"

#include <openssl/evp.h>

void community_id(uint8_t transport, struct endpoint a, struct endpoint b,
                  char out[COMMUNITY_ID_SIZE]) {
    int order = memcmp(a.ip.bytes, b.ip.bytes, sizeof a.ip.bytes);
    bool in_order = order ? order < 0 : a.port <= b.port;
    const struct endpoint *low = in_order ? &a : &b, *high = in_order ? &b : &a;
    size_t skipped = ip_is_v4(a.ip) && ip_is_v4(b.ip) ? 12 : 0;
    const uint8_t seed[2] = {0};
    const uint8_t tail[] = {transport,
                            0,
                            (uint8_t)(low->port >> 8),
                            (uint8_t)low->port,
                            (uint8_t)(high->port >> 8),
                            (uint8_t)high->port};
    uint8_t digest[SHA_DIGEST_LENGTH];
    SHA_CTX hash;
    SHA1_Init(&hash);
    SHA1_Update(&hash, seed, sizeof seed);
    SHA1_Update(&hash, low->ip.bytes + skipped, sizeof a.ip.bytes - skipped);
    SHA1_Update(&hash, high->ip.bytes + skipped, sizeof a.ip.bytes - skipped);
    SHA1_Update(&hash, tail, sizeof tail);
    SHA1_Final(digest, &hash);
    EVP_EncodeBlock((uint8_t *)stpcpy(out, "1:"), digest, sizeof digest);
}
