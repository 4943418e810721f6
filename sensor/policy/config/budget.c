#include "sensor/policy/config/budget.h"

/* Each part gets one in this many bytes. No process has all of them: only a live one has packet
 * queues and a roster, only one that reads finished files sorts, and the store is either in Redis
 * or here. */
static const unsigned divisors[MEMORY_PARTS] = {
    [MEMORY_FLOWS] = 4,       [MEMORY_PACKET_QUEUES] = 16, [MEMORY_FEED_SORT] = 16,
    [MEMORY_CONNECTIONS] = 8, [MEMORY_PROCESSES] = 4,      [MEMORY_FACT_QUEUE] = 32,
    [MEMORY_STORE] = 8,       [MEMORY_REDIS_CACHE] = 8,    [MEMORY_REDIS_JOURNAL] = 32,
    [MEMORY_ROSTER] = 16,
};

size_t memory_share(const struct config *config, enum memory_part part) {
    return config->limits.memory / divisors[part];
}
