#include "sensor/network/capture/queues.h"

#include <stdalign.h>
#include <stdlib.h>

#include "parsers/base/memory.h"

enum { INBOX_SIZE = 8 << 20 };

void observation_queue_init(struct observation_queue *queue, size_t capacity) {
    queue->slots = must_alloc(capacity * sizeof(struct observation *));
    queue->capacity = capacity;
}

void observation_queue_free(struct observation_queue *queue) {
    while (observation_queue_first(queue))
        observation_queue_drop_first(queue);
    free(queue->slots);
}

size_t observation_queue_length(struct observation_queue *queue) {
    size_t taken = queue->taken;
    return queue->added - taken;
}

bool observation_queue_add(struct observation_queue *queue, const struct observation *observation) {
    if (observation_queue_length(queue) == queue->capacity)
        return false;
    struct observation *copy = observation_copy(observation);
    if (!copy)
        return false;
    queue->slots[queue->added % queue->capacity] = copy;
    queue->added++;
    return true;
}

const struct observation *observation_queue_first(struct observation_queue *queue) {
    return observation_queue_length(queue) ? queue->slots[queue->taken % queue->capacity] : NULL;
}

void observation_queue_drop_first(struct observation_queue *queue) {
    free(queue->slots[queue->taken % queue->capacity]);
    queue->taken++;
}

void packet_inbox_init(struct packet_inbox *inbox) {
    pthread_mutex_init(&inbox->lock, NULL);
    inbox->filling = must_alloc(INBOX_SIZE);
    inbox->reading = must_alloc(INBOX_SIZE);
}

void packet_inbox_free(struct packet_inbox *inbox) {
    pthread_mutex_destroy(&inbox->lock);
    free(inbox->filling);
    free(inbox->reading);
}

/* A packet lies in the inbox as its struct, its bytes, and padding. */
static size_t stored_size(const struct packet *packet) {
    const size_t unit = alignof(struct packet);
    return sizeof *packet + (packet->captured + unit - 1) / unit * unit;
}

enum inbox_result packet_inbox_add(struct packet_inbox *inbox, const struct packet *packet) {
    enum inbox_result result = INBOX_FULL;
    pthread_mutex_lock(&inbox->lock);
    if (stored_size(packet) <= INBOX_SIZE - inbox->filled) {
        result = inbox->filled ? INBOX_ADDED : INBOX_FIRST;
        struct packet *copy = (void *)(inbox->filling + inbox->filled);
        *copy = *packet;
        copy->data = memcpy(copy + 1, packet->data, packet->captured);
        inbox->filled += stored_size(packet);
    }
    pthread_mutex_unlock(&inbox->lock);
    return result;
}

void packet_inbox_read(struct packet_inbox *inbox, packet_fn *each, void *context) {
    pthread_mutex_lock(&inbox->lock);
    uint8_t *full = inbox->filling;
    size_t size = inbox->filled;
    inbox->filling = inbox->reading;
    inbox->reading = full;
    inbox->filled = 0;
    pthread_mutex_unlock(&inbox->lock);
    for (size_t at = 0; at < size;) {
        const struct packet *packet = (const void *)(full + at);
        each(context, packet);
        at += stored_size(packet);
    }
}
