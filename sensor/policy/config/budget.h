/* How `limits.memory` is shared out. Each part keeps within its share, and says what it does when
 * that is full. */
#pragma once
#include "sensor/policy/config/config.h"

enum memory_part {
    MEMORY_FLOWS,
    MEMORY_PACKET_QUEUES,
    MEMORY_FEED_SORT,
    MEMORY_CONNECTIONS,
    MEMORY_PROCESSES,
    MEMORY_FACT_QUEUE,
    MEMORY_STORE,
    MEMORY_REDIS_CACHE,
    MEMORY_REDIS_JOURNAL,
    MEMORY_ROSTER,
    MEMORY_PARTS
};

size_t memory_share(const struct config *config, enum memory_part part); /* in bytes */
