#include "sensor/network/flows/hash_set.h"

#include <string.h>

#include "sensor/network/flows/region.h"

enum { FEWEST_SLOTS = 256, GROWTH = 4 };

static size_t size_of(const struct hash_set *set) {
    return (set->mask + 1) * sizeof *set->slots;
}

bool hash_set_init(struct hash_set *set, size_t memory) {
    *set = (struct hash_set){.mask = FEWEST_SLOTS - 1, .most_slots = FEWEST_SLOTS};
    while (3 * set->most_slots * sizeof *set->slots <= memory) /* growing holds both tables */
        set->most_slots *= 2;
    set->slots = region_new(size_of(set));
    return set->slots != NULL;
}

void hash_set_free(struct hash_set *set) {
    region_free(set->slots, size_of(set));
}

void hash_set_clear(struct hash_set *set) {
    if (set->count)
        memset(set->slots, 0, size_of(set));
    set->count = 0;
}

static void place(struct hash_set *set, uint64_t hash) {
    size_t at = hash >> 1;
    while (set->slots[at & set->mask])
        at++;
    set->slots[at & set->mask] = hash | 1;
}

static bool grow(struct hash_set *set) {
    struct hash_set grown = *set;
    grown.mask = MIN(GROWTH * (set->mask + 1), set->most_slots) - 1;
    grown.slots = grown.mask > set->mask ? region_new(size_of(&grown)) : NULL;
    if (!grown.slots)
        return false;
    for (size_t i = 0; i <= set->mask; i++)
        if (set->slots[i])
            place(&grown, set->slots[i]);
    hash_set_free(set);
    *set = grown;
    return true;
}

void hash_set_insert(struct hash_set *set, uint64_t hash) {
    if (2 * set->count > set->mask && !grow(set))
        hash_set_clear(set);
    place(set, hash);
    set->count++;
}
