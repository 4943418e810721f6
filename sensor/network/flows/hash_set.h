/* A set of keyed 64-bit hashes. It grows up to a cap, and then starts again empty. */
#pragma once
#include "parsers/base/base.h"

struct hash_set {
    uint64_t *slots;
    size_t mask, count, most_slots;
};

MUST_USE bool hash_set_init(struct hash_set *set, size_t memory);
void hash_set_free(struct hash_set *set);
void hash_set_clear(struct hash_set *set);
void hash_set_insert(struct hash_set *set, uint64_t hash); /* one that is not there */

static inline const uint64_t *hash_set_home(const struct hash_set *set, uint64_t hash) {
    return &set->slots[hash >> 1 & set->mask];
}

static inline bool hash_set_has(const struct hash_set *set, uint64_t hash) {
    for (size_t at = hash >> 1; set->slots[at & set->mask]; at++)
        if (set->slots[at & set->mask] == (hash | 1))
            return true;
    return false;
}

/* True if it was not there. */
static inline bool hash_set_add(struct hash_set *set, uint64_t hash) {
    if (hash_set_has(set, hash))
        return false;
    hash_set_insert(set, hash);
    return true;
}
