#pragma once
#include "parsers/base/base.h"

/* SipHash-1-3. */
uint64_t hash_keyed(const uint64_t key[2], const void *bytes, size_t size);
/* Random for each process, for tables that strangers can fill. Any thread. */
const uint64_t *hash_secret(void);

/* The same in every process and release, so they may be stored. Chain them through `seed`. */
uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size);
uint64_t hash_text(uint64_t seed, const char *text); /* accepts NULL */
uint64_t hash_number(uint64_t seed, uint64_t number);

enum { ID_SIZE = 21 };
/* A record's id: 80 bits of the SHA-256 of a text that spells out its identity, in hex. */
const char *id_make(char out[ID_SIZE], const char *format, ...) PRINTF_LIKE(2, 3);
