/* A binary min-heap of pointers, in an array that the caller owns. The least item is at place 0. */
#pragma once
#include "parsers/base/base.h"

struct heap_order {
    bool (*before)(const void *a, const void *b);
    void (*moved)(void *item, size_t place); /* may be NULL */
};

static inline void heap_put(void **heap, size_t place, void *item, struct heap_order order) {
    heap[place] = item;
    if (order.moved)
        order.moved(item, place);
}

/* Moves the item at `place`, which is new or has a new key, to where it belongs. */
static inline void heap_fix(void **heap, size_t count, size_t place, struct heap_order order) {
    void *item = heap[place];
    for (; place && order.before(item, heap[(place - 1) / 2]); place = (place - 1) / 2)
        heap_put(heap, place, heap[(place - 1) / 2], order);
    for (size_t child; (child = 2 * place + 1) < count; place = child) {
        child += child + 1 < count && order.before(heap[child + 1], heap[child]);
        if (!order.before(heap[child], item))
            break;
        heap_put(heap, place, heap[child], order);
    }
    heap_put(heap, place, item, order);
}

/* The array must have room. */
static inline void heap_push(void **heap, size_t *count, void *item, struct heap_order order) {
    heap[(*count)++] = item;
    heap_fix(heap, *count, *count - 1, order);
}

static inline void heap_remove(void **heap, size_t *count, size_t place, struct heap_order order) {
    heap[place] = heap[--*count];
    if (place < *count)
        heap_fix(heap, *count, place, order);
}
