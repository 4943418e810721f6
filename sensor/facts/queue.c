#include "sensor/facts/queue.h"

#include <stdlib.h>

#include "parsers/base/memory.h"

enum { BATCH = 1000, ENTRY_OVERHEAD = 192, BYTES_PER_FIRST = 256 };
#define TOP_REVISION ((UINT64_C(1) << 53) - 1)

struct waiting_key {
    uint64_t id;
    char partition[PARTITION_SIZE];
};

static void enqueue(struct fact_queue *queue, const char *partition, const struct fact *fact,
                    uint64_t revision, enum audience audience) {
    if (queue->bytes > queue->max_bytes) {
        queue->dropped++;
        return;
    }
    struct fact stamped = *fact;
    stamped.received = MAX(queue->now, queue->received_from);
    stamped.sensor = fact->sensor ? fact->sensor : queue->sensor;
    buffer_truncate(&queue->scratch, 0);
    fact_encode(&stamped, &queue->scratch);

    struct waiting_key key = {.id = fact->id};
    size_t length = strnlen(partition, PARTITION_SIZE - 1);
    memcpy(key.partition, partition, length);
    bool added;
    struct store_entry *entry =
        table_get(&queue->waiting, &key, sizeof key.id + length, sizeof *entry, &added);
    if (entry->revision > revision)
        return;
    queue->queued += added;
    queue->bytes += (added ? ENTRY_OVERHEAD : 0) + queue->scratch.size - entry->bytes.left;
    void *bytes = must_realloc((void *)entry->bytes.at, queue->scratch.size);
    memcpy(bytes, queue->scratch.data, queue->scratch.size);
    *entry = (struct store_entry){.partition = (const char *)table_key(entry) + sizeof key.id,
                                  .id = fact->id,
                                  .revision = revision,
                                  .bytes = cursor_of(bytes, queue->scratch.size),
                                  .due = queue->now,
                                  .announce = entry->announce || audience == FOR_EVERY_PROCESS};
}

void fact_queue_put(struct fact_queue *queue, const char *partition, const struct fact *fact,
                    enum audience audience) {
    /* Following the clock keeps revisions rising across a restart. */
    queue->revision = MAX(queue->revision + 1, (uint64_t)queue->now / 1000);
    enqueue(queue, partition, fact, queue->revision, audience);
}

void fact_queue_withdraw(struct fact_queue *queue, const char *partition, uint64_t id) {
    fact_queue_put(queue, partition, &(struct fact){.id = id, .kind = FACT_VOID}, FOR_PARTITION);
}

bool fact_queue_is_earliest(struct fact_queue *queue, uint64_t id, nanos time) {
    bool added;
    nanos *earliest = table_get(&queue->firsts, &id, sizeof id, sizeof *earliest, &added);
    if (!added && *earliest <= time)
        return false;
    *earliest = time;
    /* Forgetting one only costs a repeat, which the store ignores. */
    if (queue->firsts.count > queue->max_bytes / BYTES_PER_FIRST)
        table_remove(&queue->firsts, table_oldest(&queue->firsts));
    return true;
}

void fact_queue_put_earliest(struct fact_queue *queue, const char *partition,
                             const struct fact *fact, enum audience audience) {
    enqueue(queue, partition, fact, TOP_REVISION - (uint64_t)fact->cited.time / 1000, audience);
}

void fact_queue_forget_sent(struct fact_queue *queue) {
    table_free(&queue->firsts);
}

static void remove_oldest(struct fact_queue *queue) {
    struct store_entry *entry = table_oldest(&queue->waiting);
    queue->bytes -= ENTRY_OVERHEAD + entry->bytes.left;
    free((void *)entry->bytes.at);
    table_remove(&queue->waiting, entry);
}

static void forget_old_firsts(struct fact_queue *queue) {
    for (nanos *time; (time = table_oldest(&queue->firsts)) && *time < queue->now - DAY;)
        table_remove(&queue->firsts, time);
}

enum store_status fact_queue_flush(struct fact_queue *queue, struct store *store) {
    forget_old_firsts(queue);
    while (queue->waiting.count) {
        struct store_entry batch[BATCH];
        size_t count = 0;
        for (struct store_entry *entry = table_oldest(&queue->waiting); entry && count < BATCH;
             entry = table_newer(entry))
            batch[count++] = *entry;
        enum store_status status = store->ops->append(store, (struct store_entries){batch, count});
        if (status != STORE_OK)
            return status;
        while (count--)
            remove_oldest(queue);
    }
    return STORE_OK;
}

void fact_queue_free(struct fact_queue *queue) {
    while (queue->waiting.count)
        remove_oldest(queue);
    table_free(&queue->waiting);
    table_free(&queue->firsts);
    buffer_free(&queue->scratch);
}
