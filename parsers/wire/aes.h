/* AES-128 for keys that are used once or twice, so setting a key must be cheap. It uses AES-NI
 * where the processor has that, and libcrypto's cipher elsewhere. One for each thread.
 * By tests/tools/quic_speed.c, libcrypto takes 1.4 times as long to open a QUIC Initial. */
#pragma once
#include "parsers/base/cursor.h"

enum { AES_SIZE = 16, GCM_NONCE_SIZE = 12, GCM_TAG_SIZE = 16 };

struct aes;

/* `portable` declines AES-NI. NULL if it cannot allocate. */
struct aes *aes_new(bool portable);
void aes_free(struct aes *aes); /* accepts NULL */
void aes_set_key(struct aes *aes, const uint8_t key[AES_SIZE]);
void aes_encrypt_block(const struct aes *aes, const uint8_t in[AES_SIZE], uint8_t out[AES_SIZE]);
/* Decrypts `sealed` into `out`. False if `tag` does not match; a NULL tag is not checked. */
MUST_USE bool aes_gcm_open(struct aes *aes, const uint8_t nonce[GCM_NONCE_SIZE],
                           struct cursor associated, struct cursor sealed, const uint8_t *tag,
                           uint8_t *out);
