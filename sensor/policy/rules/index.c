#include "sensor/policy/rules/index.h"

enum { FIRST_SIZE = 64, SLOTS_PER_WORD = 3 }; /* sparse, since most lookups find nothing */

static void grow(struct index *index, struct arena *arena) {
    struct index old = *index;
    size_t size = old.slots ? 4 * (old.mask + 1) : FIRST_SIZE;
    index->slots = arena_alloc(arena, size * sizeof *index->slots);
    index->mask = size - 1;
    for (size_t i = 0; old.slots && i <= old.mask; i++) {
        const struct index_slot *slot = &old.slots[i];
        if (slot->first)
            *index_slot(index, slot->word, slot->length, slot->hash) = *slot;
    }
}

void filed_add(struct filed **list, const void *item, struct arena *arena) {
    *list = arena_copy(arena, &(struct filed){item, *list}, sizeof **list);
}

void index_add(struct index *index, const char *word, size_t length, const void *item,
               struct arena *arena) {
    if (!index->slots || index->count * SLOTS_PER_WORD > index->mask)
        grow(index, arena);
    uint32_t hash = index_hash(word, length);
    struct index_slot *slot = index_slot(index, word, length, hash);
    if (!slot->first) {
        *slot = (struct index_slot){word, (uint32_t)length, hash, NULL};
        index->count++;
    }
    filed_add(&slot->first, item, arena);
}
