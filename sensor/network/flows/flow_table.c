#include "sensor/network/flows/flow_table.h"

#include "sensor/network/flows/region.h"

enum { BLOCK = 64, FIRST_SLOTS = 2048, MOST_FLOWS = 1 << 28 };
/* Growing leaves under four slots for a flow, and for a moment the old two as well. */
enum { MEMORY_EACH = sizeof(struct flow) + 6 * sizeof(struct flow_slot) + sizeof(uint32_t) + 1 };

static size_t flows_size(const struct flow_table *table) {
    return ((size_t)table->capacity + 1) * sizeof *table->flows;
}

static size_t due_size(const struct flow_table *table) {
    return ((size_t)table->capacity + table->capacity / BLOCK) * sizeof *table->due;
}

static size_t slots_size(uint32_t mask) {
    return ((size_t)mask + 1) * sizeof(struct flow_slot);
}

bool flow_table_init(struct flow_table *table, size_t memory) {
    size_t blocks = MAX(MIN(memory / MEMORY_EACH, MOST_FLOWS) / BLOCK, 1);
    *table = (struct flow_table){
        .capacity = (uint32_t)blocks * BLOCK, .mask = FIRST_SLOTS - 1, .next_due = NEVER_DUE};
    table->flows = region_new(flows_size(table));
    table->slots = region_new(slots_size(table->mask));
    table->due = region_new(due_size(table));
    table->block_due = table->due ? table->due + table->capacity : NULL;
    return table->flows && table->slots && table->due;
}

void flow_table_free(struct flow_table *table) {
    region_free(table->flows, flows_size(table));
    region_free(table->slots, slots_size(table->mask));
    region_free(table->due, due_size(table));
}

void flow_table_clear(struct flow_table *table) {
    if (table->count)
        memset(table->slots, 0, slots_size(table->mask));
    table->count = table->used = table->free_place = table->hand = 0;
    table->next_due = NEVER_DUE;
}

static void put_slot(struct flow_slot *slots, uint32_t mask, struct flow_slot slot) {
    uint32_t at = slot.hash;
    while (slots[at & mask].place)
        at++;
    slots[at & mask] = slot;
}

/* A small table grows early and fourfold. A large one must stay within its memory. */
static bool is_small(const struct flow_table *table) {
    return table->mask < table->capacity / 2;
}

static bool is_crowded(const struct flow_table *table) {
    return table->count > table->mask / 8 * (is_small(table) ? 3 : 5);
}

static bool grow(struct flow_table *table) {
    uint32_t mask = is_small(table) ? 4 * table->mask + 3 : 2 * table->mask + 1;
    struct flow_slot *slots = region_new(slots_size(mask));
    if (!slots)
        return false;
    for (uint32_t i = 0; i <= table->mask; i++)
        if (table->slots[i].place)
            put_slot(slots, mask, table->slots[i]);
    region_free(table->slots, slots_size(table->mask));
    table->slots = slots;
    table->mask = mask;
    return true;
}

static uint32_t take_place(struct flow_table *table) {
    uint32_t place = table->free_place;
    if (place) {
        table->free_place = table->flows[place - 1].next[0];
        return place;
    }
    if (table->used % BLOCK == 0) {
        memset(table->due + table->used, 0xff, BLOCK * sizeof *table->due);
        table->block_due[table->used / BLOCK] = NEVER_DUE;
    }
    return ++table->used;
}

struct flow *flow_table_add(struct flow_table *table, uint32_t hash) {
    if (table->count == table->capacity || (is_crowded(table) && !grow(table)))
        return NULL;
    uint32_t place = take_place(table);
    put_slot(table->slots, table->mask, (struct flow_slot){hash, place});
    table->count++;
    table->flows[place - 1] = (struct flow){0};
    /* The next new flow goes to one of these. The array has a place to spare. */
    struct flow *next = &table->flows[table->free_place ? table->free_place - 1 : table->used];
    __builtin_prefetch(next);
    __builtin_prefetch(next->bytes);
    return &table->flows[place - 1];
}

void flow_table_remove(struct flow_table *table, struct flow *flow, uint32_t hash) {
    struct flow_slot *slots = table->slots;
    uint32_t mask = table->mask, place = (uint32_t)(flow - table->flows) + 1, hole = hash;
    while (slots[hole & mask].place != place)
        hole++;
    /* Later slots move up, so that no search stops early at the hole. */
    for (uint32_t at = hole + 1; slots[at & mask].place; at++) {
        if (((at - slots[at & mask].hash) & mask) >= at - hole) {
            slots[hole & mask] = slots[at & mask];
            hole = at;
        }
    }
    slots[hole & mask].place = 0;
    table->due[place - 1] = NEVER_DUE;
    flow->transport = 0;
    flow->next[0] = table->free_place;
    table->free_place = place;
    table->count--;
}

struct flow *flow_table_next_victim(struct flow_table *table) {
    do
        table->hand = table->hand + 1 < table->used ? table->hand + 1 : 0;
    while (!table->flows[table->hand].transport);
    return &table->flows[table->hand];
}

void flow_table_set_timer(struct flow_table *table, struct flow *flow, uint32_t second) {
    size_t index = (size_t)(flow - table->flows);
    flow->flags |= FLOW_TIMED;
    flow->due = (uint16_t)second;
    table->due[index] = second;
    table->block_due[index / BLOCK] = MIN(table->block_due[index / BLOCK], second);
    table->next_due = MIN(table->next_due, second);
}

static void visit_block(struct flow_table *table, size_t block, uint32_t second,
                        void (*visit)(void *context, struct flow *flow), void *context) {
    uint32_t *due = table->due + block * BLOCK, earliest = NEVER_DUE;
    struct flow *flows = table->flows + block * BLOCK;
    uint64_t ripe = 0;
    for (size_t i = 0; i < BLOCK; i++) {
        if (due[i] > second)
            continue;
        ripe |= (uint64_t)1 << i;
        __builtin_prefetch(&flows[i]);
        __builtin_prefetch(flows[i].bytes);
    }
    for (; ripe; ripe &= ripe - 1) {
        int i = __builtin_ctzll(ripe);
        due[i] = NEVER_DUE;
        flows[i].flags &= ~(uint32_t)FLOW_TIMED;
        visit(context, &flows[i]);
    }
    for (size_t i = 0; i < BLOCK; i++)
        earliest = MIN(earliest, due[i]);
    table->block_due[block] = earliest;
}

void flow_table_visit_due(struct flow_table *table, uint32_t second,
                          void (*visit)(void *context, struct flow *flow), void *context) {
    uint32_t earliest = NEVER_DUE;
    for (size_t block = 0; block * BLOCK < table->used; block++) {
        if (table->block_due[block] <= second)
            visit_block(table, block, second, visit, context);
        earliest = MIN(earliest, table->block_due[block]);
    }
    table->next_due = earliest;
}
