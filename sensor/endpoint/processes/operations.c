#include "sensor/endpoint/processes/operations.h"

#include "sensor/base/hash.h"
#include "sensor/facts/operation.h"

enum { MEMORY_SHARE = 16 };
#define SLOT (COMMAND_REACH + CLOCK_SLACK)

/* The commands and operations of one slot of time, each an encoded fact under its id. */
struct slot {
    struct table sides[2];
    nanos heard;
};

enum side { COMMANDS, OPERATIONS };

static void forget(struct tracker *tracker, struct table *side, struct buffer *bytes) {
    tracker->operation_bytes -= bytes->capacity + ENTRY_OVERHEAD;
    buffer_free(bytes);
    table_remove(side, bytes);
}

static void drop_slot(struct tracker *tracker, struct slot *slot) {
    for (struct table *side = slot->sides; side < slot->sides + COUNT(slot->sides); side++) {
        TABLE_EACH(struct buffer, bytes, side)
            forget(tracker, side, bytes);
        table_free(side);
    }
    table_remove(&tracker->operations, slot);
}

/* An announced fact comes without its id. */
static uint64_t id_of(const struct fact *fact) {
    if (fact->kind != FACT_STATEMENT)
        return fact->id;
    uint64_t id = hash_text(hash_text((uint64_t)fact->cited.time, fact->statement.verb),
                            fact->statement.table);
    id = hash_bytes(id, &fact->net.client.ip, sizeof fact->net.client.ip);
    return hash_number(id, fact->flags & (FACT_SUCCEEDED | FACT_FAILED));
}

static void remember(struct tracker *tracker, enum side side, const struct fact *fact) {
    while (tracker->operation_bytes > tracker->max_bytes / MEMORY_SHARE) {
        struct slot *oldest = table_oldest(&tracker->operations);
        tracker->stats.evictions += oldest->heard > tracker->queue->now - ENGINE_STEP;
        drop_slot(tracker, oldest);
    }
    nanos number = fact->cited.time / SLOT;
    struct slot *slot = table_get(&tracker->operations, &number, sizeof number, sizeof *slot, NULL);
    slot->heard = MAX(tracker->queue->now, slot->heard);
    uint64_t id = id_of(fact);
    struct buffer *bytes = table_find(&slot->sides[side], &id, sizeof id);
    if (bytes)
        forget(tracker, &slot->sides[side], bytes);
    bytes = table_get(&slot->sides[side], &id, sizeof id, sizeof *bytes, NULL);
    fact_encode(fact, bytes);
    tracker->operation_bytes += bytes->capacity + ENTRY_OVERHEAD;
}

/* Whether its address says nothing of the host: it is bound to none, or is a NAT's or a proxy's. */
static bool is_unplaced(const struct tracker *tracker, const struct fact *operation) {
    const struct declared_host *declared =
        config_host(tracker->policy->config, operation->net.client.ip);
    return operation->tie == TIE_NONE ||
           (declared && (declared->role == ROLE_NAT || declared->role == ROLE_PROXY));
}

/* A binding that comes later may show that the address is another host's. */
static void deliver(struct tracker *tracker, const struct fact *operation,
                    const struct fact *command) {
    char partition[PARTITION_SIZE];
    host_partition(&command->host, partition);
    struct fact copy = *operation;
    copy.id = hash_text(hash_text(id_of(operation), partition), command->host.id);
    copy.host = command->host;
    copy.tie = TIE_NONE;
    copy.flags &= ~(uint32_t)(FACT_SHARED_ADDRESS | FACT_CONTESTED);
    if (is_unplaced(tracker, operation))
        fact_queue_put(tracker->queue, partition, &copy, FOR_PARTITION);
    else
        fact_queue_withdraw(tracker->queue, partition, copy.id);
}

static void match(struct tracker *tracker, enum side side, const struct fact *fact) {
    nanos own = fact->cited.time / SLOT;
    for (nanos number = own - 1; number <= own + 1; number++) {
        const struct slot *slot = table_find(&tracker->operations, &number, sizeof number);
        if (!slot)
            continue;
        TABLE_EACH(struct buffer, bytes, &slot->sides[!side]) {
            struct fact other;
            if (fact_decode(cursor_of(bytes->data, bytes->size), &other) != PARSE_OK)
                continue;
            const struct fact *operation = side == OPERATIONS ? fact : &other,
                              *command = side == OPERATIONS ? &other : fact;
            if (operation_fits_command(operation, command))
                deliver(tracker, operation, command);
        }
    }
    remember(tracker, side, fact);
}

void operations_note_command(struct tracker *tracker, const struct fact *command) {
    if (command->action.signal == SIGNAL_DESTRUCTIVE && command->root.agent)
        match(tracker, COMMANDS, command);
}

void operations_hear(struct tracker *tracker, const struct fact *operation) {
    match(tracker, OPERATIONS, operation);
}

void operations_expire(struct tracker *tracker, nanos horizon) {
    TABLE_EACH(struct slot, slot, &tracker->operations)
        if (slot->heard < horizon)
            drop_slot(tracker, slot);
}
