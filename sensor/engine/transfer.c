#include "sensor/engine/transfer.h"

#include "sensor/engine/correlate/cold.h"

struct transfer {
    struct table partitions; /* the names of those that need a second look */
    transfer_fn *each;
    void *context;
};

static void note_partition(void *context, const struct store_entry *entry) {
    struct transfer *transfer = context;
    table_get(&transfer->partitions, entry->partition, strlen(entry->partition), 0, NULL);
}

static void give_entry(void *context, const struct store_entry *entry) {
    struct transfer *transfer = context;
    struct fact fact;
    if (entry->id == NOTE_PACK) {
        note_partition(transfer, entry);
    } else if (fact_decode(entry->bytes, &fact) == PARSE_OK) {
        fact.id = entry->id;
        transfer->each(transfer->context, entry->partition, &fact);
    }
}

static enum store_status give_partition(struct store *from, const char *name,
                                        const struct evaluation *evaluation,
                                        const struct transfer *transfer) {
    struct partition partition;
    arena_reset(evaluation->arena);
    enum store_status status = partition_load(from, name, evaluation, &partition);
    if (status != STORE_OK)
        return status;
    status = cold_restore(&partition, 0);
    partition_sort(&partition);
    for (size_t i = 0; i < partition.count; i++)
        transfer->each(transfer->context, name, &partition.facts[i]);
    partition_release(&partition);
    return status;
}

enum store_status transfer_facts(struct store *from, const struct evaluation *evaluation,
                                 transfer_fn *each, void *context) {
    struct transfer transfer = {.each = each, .context = context};
    enum store_status status = from->ops->entries(from, give_entry, &transfer);
    TABLE_EACH(char, name, &transfer.partitions)
        status = status ?: give_partition(from, table_key(name), evaluation, &transfer);
    table_free(&transfer.partitions);
    return status;
}

static enum store_status copy_partition(struct store *from, struct store *to, const char *name,
                                        const struct evaluation *evaluation) {
    struct arena *arena = evaluation->arena;
    struct partition partition;
    struct store_partition stored;
    arena_reset(arena);
    enum store_status status = partition_load(from, name, evaluation, &partition);
    if (status != STORE_OK)
        return status;
    size_t count = partition.pack.block_count;
    struct store_block *blocks = arena_alloc(arena, count * sizeof *blocks);
    for (size_t i = 0; i < count && status == STORE_OK; i++) {
        blocks[i].id = partition.pack.blocks[i].id;
        status = from->ops->load_block(from, name, blocks[i].id, arena, &blocks[i].bytes);
    }
    partition_release(&partition);
    status = status ?: from->ops->load(from, name, arena, &stored);
    return status
               ?: to->ops->commit(to, &(struct store_commit){.partition = name,
                                                             .next_due = evaluation->now,
                                                             .puts = stored.entries,
                                                             .blocks = blocks,
                                                             .block_count = count});
}

enum store_status transfer_partitions(struct store *from, struct store *to,
                                      const struct evaluation *evaluation) {
    struct transfer transfer = {0};
    enum store_status status = from->ops->entries(from, note_partition, &transfer);
    TABLE_EACH(char, name, &transfer.partitions)
        status = status ?: copy_partition(from, to, table_key(name), evaluation);
    table_free(&transfer.partitions);
    return status;
}
