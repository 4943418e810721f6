#include "sensor/engine/compact/held.h"

void keep_explanations(const struct compaction *compaction) {
    EACH_FACT(held, compaction)
        if (held->stays && held->linked->joined)
            held_of(compaction, held->linked->joined)->stays = true;
    EACH_FACT(held, compaction)
        if (held->stays && held->linked->command)
            held_of(compaction, held->linked->command)->stays = true;
    EACH_FACT(held, compaction) {
        const struct linked_fact *linked = held->linked;
        if (!linked->owner || linked->merged_into)
            continue;
        struct held_fact *owner = held_of(compaction, linked->owner);
        owner->stays |= held->stays;
        owner->spent |= held->spent;
        owner->leaves_with_session |= held->leaves_with_session;
    }
}
