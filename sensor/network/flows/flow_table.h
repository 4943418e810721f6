/* Flows by their addresses, each with one timer. Flows never move. */
#pragma once
#include "parsers/packet/packet.h"
#include "sensor/network/flows/flow.h"
#include "sensor/network/flows/keyed.h"

#define NEVER_DUE UINT32_MAX

struct flow_slot {
    uint32_t hash, place; /* `place` counts from 1; 0 in an empty slot */
};

struct flow_table {
    struct flow *flows;
    struct flow_slot *slots; /* linear probing, at most five eighths full */
    uint32_t mask, count, capacity;
    uint32_t used; /* places that have ever held a flow */
    uint32_t free_place, hand;
    /* When each flow is due, with a lower bound for each block of them and for all. Setting a timer
     * then touches no other flow, as a list or a heap would. */
    uint32_t *due, *block_due, next_due;
};

MUST_USE bool flow_table_init(struct flow_table *table, size_t memory);
void flow_table_free(struct flow_table *table);
void flow_table_clear(struct flow_table *table);
/* A zeroed flow with no timer. NULL when the table is full. */
struct flow *flow_table_add(struct flow_table *table, uint32_t hash);
void flow_table_remove(struct flow_table *table, struct flow *flow, uint32_t hash);
struct flow *flow_table_next_victim(struct flow_table *table); /* each in turn; needs one flow */
/* Sets the flow's timer, which is never more than a few hours away. */
void flow_table_set_timer(struct flow_table *table, struct flow *flow, uint32_t second);
/* Clears the timer of each flow that is due by `second`, and calls `visit`, which may set it again
 * or remove that flow. */
void flow_table_visit_due(struct flow_table *table, uint32_t second,
                          void (*visit)(void *context, struct flow *flow), void *context);

/* Makes the flow due at `second`, unless it is due sooner. */
static inline void flow_table_wake(struct flow_table *table, struct flow *flow, uint32_t second) {
    if (!(flow->flags & FLOW_TIMED) || (int16_t)(second - flow->due) < 0)
        flow_table_set_timer(table, flow, second);
}

static inline uint64_t address_difference(const struct ip *a, const struct ip *b) {
    return (load64(a->bytes) ^ load64(b->bytes)) | (load64(a->bytes + 8) ^ load64(b->bytes + 8));
}

/* Without a branch, since the direction of a packet cannot be predicted. */
static inline bool flow_has(const struct flow *flow, const struct segment *segment,
                            enum side *sender) {
    enum side side = *sender = (address_difference(&flow->ips[CLIENT], &segment->source) |
                                (flow->ports[CLIENT] ^ segment->source_port)) != 0;
    return (address_difference(&flow->ips[side], &segment->source) |
            address_difference(&flow->ips[!side], &segment->destination) |
            (unsigned)((flow->ports[side] ^ segment->source_port) |
                       (flow->ports[!side] ^ segment->destination_port) |
                       (flow->transport ^ segment->transport))) == 0;
}

/* `guess` is NULL or from flow_table_guess(), however long ago. */
static inline struct flow *flow_table_find(const struct flow_table *table, uint32_t hash,
                                           struct flow *guess, const struct segment *segment,
                                           enum side *sender) {
    if (guess && flow_has(guess, segment, sender))
        return guess;
    for (uint32_t at = hash;; at++) {
        struct flow_slot slot = table->slots[at & table->mask];
        if (!slot.place)
            return NULL;
        if (slot.hash == hash && flow_has(&table->flows[slot.place - 1], segment, sender))
            return &table->flows[slot.place - 1];
    }
}

/* A lookup misses the cache twice, so a batch asks for the slot early and for the flow later. */
static inline void flow_table_prefetch_slot(const struct flow_table *table, uint32_t hash) {
    __builtin_prefetch(&table->slots[hash & table->mask]);
}

/* The flow with that hash, without touching it. NULL if there is none. */
static inline struct flow *flow_table_guess(const struct flow_table *table, uint32_t hash) {
    struct flow_slot slot = table->slots[hash & table->mask];
    for (uint32_t at = hash + 1; slot.place && slot.hash != hash; at++)
        slot = table->slots[at & table->mask];
    return slot.place ? &table->flows[slot.place - 1] : NULL;
}
