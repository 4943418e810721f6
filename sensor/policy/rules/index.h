/* Finds the rules filed under a word. It is filled while loading and only read afterwards, so its
 * hash needs no secret key. A zeroed struct is empty. */
#pragma once
#include <string.h>

#include "parsers/base/arena.h"

struct filed {
    const void *item;
    struct filed *next;
};

struct index {
    struct index_slot {
        const char *word;
        uint32_t length, hash;
        struct filed *first;
    } * slots;
    size_t mask, count;
};

static inline uint32_t index_hash(const char *word, size_t length) {
    uint64_t head = 0, tail = 0;
    if (length >= 8) {
        memcpy(&head, word, 8);
        memcpy(&tail, word + length - 8, 8);
    } else {
        for (size_t i = 0; i < length; i++)
            head = head << 8 | (uint8_t)word[i];
    }
    uint64_t mixed = (head ^ (tail << 29 | tail >> 35)) + length;
    return (uint32_t)((mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15 >> 32);
}

static inline struct index_slot *index_slot(const struct index *index, const char *word,
                                            size_t length, uint32_t hash) {
    for (size_t at = hash;; at++) {
        struct index_slot *slot = &index->slots[at & index->mask];
        if (!slot->first ||
            (slot->hash == hash && slot->length == length && !memcmp(slot->word, word, length)))
            return slot;
    }
}

/* What was filed under the word, the last first; or NULL. */
static inline const struct filed *index_find(const struct index *index, const char *word,
                                             size_t length) {
    return index->slots ? index_slot(index, word, length, index_hash(word, length))->first : NULL;
}

/* Borrows `word`. */
void index_add(struct index *index, const char *word, size_t length, const void *item,
               struct arena *arena);
void filed_add(struct filed **list, const void *item, struct arena *arena);
