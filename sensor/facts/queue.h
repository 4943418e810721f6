/* Facts on their way to the store. A newer revision replaces one that is still waiting. When full,
 * it drops new facts and counts them. Engine thread only. */
#pragma once
#include "sensor/base/table.h"
#include "sensor/facts/fact.h"
#include "sensor/store/store.h"

struct fact_queue {
    size_t max_bytes;
    nanos now;
    nanos received_from; /* see struct engine_setup */
    const char *sensor;
    uint64_t queued, dropped;
    /* Private. */
    struct table waiting, firsts;
    size_t bytes;
    uint64_t revision;
    struct buffer scratch;
};

enum audience { FOR_PARTITION, FOR_EVERY_PROCESS };

void fact_queue_put(struct fact_queue *queue, const char *partition, const struct fact *fact,
                    enum audience audience);
void fact_queue_withdraw(struct fact_queue *queue, const char *partition, uint64_t id);

/* For things that are seen again and again, of which one fact stands for a stretch of time. Among
 * facts with one id, the earliest wins whatever the order of arrival. Ask first, so that a repeat
 * costs little. Such an id must be unique across partitions. */
bool fact_queue_is_earliest(struct fact_queue *queue, uint64_t id, nanos time);
void fact_queue_put_earliest(struct fact_queue *queue, const char *partition,
                             const struct fact *fact, enum audience audience);
/* After the store has lost data, so that each of those things is put again when next seen. */
void fact_queue_forget_sent(struct fact_queue *queue);

enum store_status fact_queue_flush(struct fact_queue *queue, struct store *store);
void fact_queue_free(struct fact_queue *queue);
