/* What passes between threads during live capture. Both queues are bounded and refuse when full. */
#pragma once
#include <pthread.h>
#include <stdatomic.h>

#include "sensor/network/capture/ring.h"

/* From one packet thread to the engine's thread, without a lock. */
struct observation_queue {
    struct observation **slots;
    size_t capacity;
    _Atomic size_t added, taken;
};

void observation_queue_init(struct observation_queue *queue, size_t capacity);
void observation_queue_free(struct observation_queue *queue);
bool observation_queue_add(struct observation_queue *queue, const struct observation *observation);
const struct observation *observation_queue_first(struct observation_queue *queue); /* or NULL */
void observation_queue_drop_first(struct observation_queue *queue);
size_t observation_queue_length(struct observation_queue *queue);

/* Copies of packets, from any packet thread to the one that holds their flow. The lock is held for
 * one copy at most. */
struct packet_inbox {
    pthread_mutex_t lock;
    uint8_t *filling, *reading;
    size_t filled;
};

enum inbox_result { INBOX_FIRST, INBOX_ADDED, INBOX_FULL };

void packet_inbox_init(struct packet_inbox *inbox);
void packet_inbox_free(struct packet_inbox *inbox);
/* After INBOX_FIRST, wake the reader. */
enum inbox_result packet_inbox_add(struct packet_inbox *inbox, const struct packet *packet);
void packet_inbox_read(struct packet_inbox *inbox, packet_fn *each, void *context);
